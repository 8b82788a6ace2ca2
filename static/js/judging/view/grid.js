// The crops, as large as will fit. Where they must scroll, only the tiles in sight exist.

/** @import { Item } from "../desk.js" */
/** @import { Verdict } from "../types.js" */
import { byId, closest, dataAt, find, setAttributes, setText } from "./dom.js";
import { pictures } from "./pictures.js";
import { Tile } from "./tile.js";
import { bestTiling, GAP } from "./tiling.js";

/**
 * @typedef {object} Actions What the pointer does to the item with this index.
 * @property {(index: number) => void} point
 * @property {(index: number, verdict: Verdict) => void} mark
 * @property {(index: number, verdict: Verdict) => void} toggle
 */

export class Grid {
  #element;
  #content;
  /** @type {Tile[]} Item `i` is shown by tile `i % length`, so scrolling repaints only the row that comes into sight. */
  #tiles = [];
  /** @type {Item[]} */
  #items = [];
  #focus = 0;
  #withEdges = true;
  #room = { width: 0, height: 0, buttons: 0 };
  #tiling = bestTiling(0, this.#room);
  #scroll = 0;
  #seen = new WeakSet(); // The blocks whose crops have been in sight.
  /** @type {Item[] | null} Those that were on show when the pointer went down. */
  #pressedOn = null;

  /**
   * @param {HTMLElement} element
   * @param {Actions} actions
   */
  constructor(element, actions) {
    this.#element = element;
    this.#content = find(".tiles", HTMLElement, element);
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(element);
    element.addEventListener("scroll", () => {
      this.#scroll = element.scrollTop;
      this.#paint();
    });
    this.#listen(actions);
  }

  get columns() {
    return this.#tiling.columns;
  }

  /** The index of the first suggestion that has never been in sight, or -1. */
  get unseen() {
    return this.#items.findIndex(
      ({ work, block }) => pictures.has(work.task) && !work.verdict(block) && !this.#seen.has(block),
    );
  }

  /**
   * @param {Item[]} items
   * @param {number} focus
   * @param {boolean} withEdges
   */
  render(items, focus, withEdges) {
    [this.#focus, this.#withEdges] = [focus, withEdges];
    if (items !== this.#items) {
      this.#items = items;
      this.#scrollTo(0);
      this.#arrange();
    }
    this.#paint();
  }

  /**
   * Scrolls as little as will bring an item into sight.
   * @param {number} index
   */
  reveal(index) {
    const top = this.#topOf(index);
    this.#scrollTo(Math.min(top, Math.max(this.#scroll, top + this.#tiling.step.y + GAP - this.#room.height)));
    this.#paint();
  }

  /**
   * Scrolls an item to the top, or as near as it will go.
   * @param {number} index
   */
  turnTo(index) {
    const end = Math.max(this.#content.offsetHeight - this.#room.height, 0);
    this.#scrollTo(Math.min(this.#topOf(index), end));
    this.#paint();
  }

  /** @param {Actions} actions */
  #listen({ point, mark, toggle }) {
    this.#element.addEventListener("pointerdown", () => {
      this.#pressedOn = this.#items;
    });
    for (const type of ["click", "contextmenu"]) {
      this.#element.addEventListener(type, (event) => {
        const index = dataAt(event, "index");
        if (index === null) return;
        event.preventDefault();
        // If Enter came between the press and the release, the tile shows another block by now.
        const isStale = this.#pressedOn && this.#pressedOn !== this.#items;
        this.#pressedOn = null;
        if (isStale) return;
        if (type === "contextmenu") toggle(Number(index), "MDB");
        else if (closest(event, "button")) mark(Number(index), /** @type {Verdict} */ (dataAt(event, "verdict")));
        else toggle(Number(index), "FDB");
      });
    }
    // Tiles that scroll under a resting pointer must not take the focus from the keys.
    this.#element.addEventListener("pointermove", (event) => {
      const index = dataAt(event, "index");
      if (index && event.pointerType === "mouse" && (event.movementX || event.movementY)) point(Number(index));
    });
  }

  /** @param {number} index */
  #topOf(index) {
    return Math.floor(index / this.columns) * this.#tiling.step.y;
  }

  /** @param {number} top */
  #scrollTo(top) {
    if (top !== this.#scroll) this.#element.scrollTop = this.#scroll = top;
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    const buttons = Number.parseFloat(getComputedStyle(this.#element).getPropertyValue("--buttons"));
    this.#room = { width, height, buttons };
    this.#arrange();
    this.#paint();
  }

  #arrange() {
    const count = this.#items.length;
    this.#tiling = bestTiling(count, this.#room);
    const { columns, crop, step } = this.#tiling;
    const { style } = this.#content;
    style.height = `${Math.ceil(count / columns) * step.y + GAP}px`;
    style.setProperty("--crop-width", `${crop.width}px`);
    style.setProperty("--crop-height", `${crop.height}px`);

    const needed = Math.min(count, (Math.ceil(this.#room.height / step.y) + 1) * columns);
    for (const tile of this.#tiles.splice(needed)) tile.element.remove();
    while (this.#tiles.length < needed) {
      const tile = new Tile();
      this.#tiles.push(tile);
      this.#content.append(tile.element);
    }
  }

  #paint() {
    const { columns, crop, step } = this.#tiling;
    const count = this.#tiles.length;
    const first = Math.min(Math.max(0, Math.floor(this.#scroll / step.y)) * columns, this.#items.length - count);
    for (let index = first; index < first + count; index++) {
      const tile = this.#tiles[index % count];
      const place = { x: GAP + (index % columns) * step.x, y: GAP + this.#topOf(index), ...crop };
      tile.paint(this.#items, index, place, this.#withEdges);
      setAttributes(tile.element, { "aria-current": index === this.#focus });
    }

    // A crop is in sight if its middle is.
    const [start, end] = [this.#scroll, this.#scroll + this.#room.height].map(
      (y) => Math.max(0, Math.ceil((y - GAP - crop.height / 2) / step.y)) * columns,
    );
    for (const { work, block } of this.#items.slice(start, end)) {
      if (pictures.has(work.task)) this.#seen.add(block);
    }
    setText(byId("confirm-label"), this.unseen < 0 ? "Confirm" : "More");
    const below = this.#items.length - end;
    byId("below").hidden = below <= 0;
    setText(byId("below"), `${below.toLocaleString("en")} more below`);
  }
}
