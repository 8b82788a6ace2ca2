// The crops, as large as will fit. Where they must scroll, only the tiles in sight exist.

import { drawCrop } from "./crop.js";
import { byId, fromTemplate, setAttributes, setText } from "./dom.js";
import { pictures } from "./pictures.js";

const GAP = 4;
const BORDER = 2;
const CROP_ASPECT = 3.4;
const LEAST_CROP = { width: 132, height: 40 };
const MOST_CROP_WIDTH = 420;

/** The columns and tile size that show `count` crops largest, or the smallest legible tiles if none shows all. */
function arrange(count, width, height, buttons) {
  const chrome = buttons + 2 * BORDER;
  const most = Math.max(1, Math.floor((width - GAP) / (LEAST_CROP.width + 2 * BORDER + GAP)));
  let best = null;
  for (let columns = 1; columns <= most; columns++) {
    const across = Math.floor((width - GAP) / columns) - GAP - 2 * BORDER;
    const down = Math.floor((height - GAP) / Math.ceil(count / columns)) - GAP - chrome;
    const size = Math.min(across, down * CROP_ASPECT, MOST_CROP_WIDTH);
    const fits = down >= LEAST_CROP.height;
    if (fits ? !best || size >= best.size : !best && columns === most) {
      const tall = fits ? Math.min(down, across / 2) : Math.max(LEAST_CROP.height, across / 3);
      best = { size, columns, crop: { width: across, height: Math.floor(tall) } };
    }
  }
  return { ...best, step: { x: best.crop.width + 2 * BORDER + GAP, y: best.crop.height + chrome + GAP } };
}

/** An item is {sheet, block}. `actions` has `point(index)` and `mark(index, verdict)`. */
export class Grid {
  #element;
  #content;
  #tiles = []; // Item `i` is shown by tile `i % length`, so scrolling redraws only the row that comes into sight.
  #items = [];
  #focus = 0;
  #edges = true;
  #room;
  #layout;
  #scroll = 0;
  #seen = new WeakSet(); // The blocks whose crops have been in sight.

  constructor(element, actions) {
    this.#element = element;
    this.#content = element.firstElementChild;
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(element);
    element.addEventListener("scroll", () => {
      this.#scroll = element.scrollTop;
      this.#paint();
    });

    const onTile = (type, handle) =>
      element.addEventListener(type, (event) => {
        const tile = event.target.closest(".tile");
        if (tile) handle(Number(tile.dataset.index), event);
      });
    onTile("click", (index, { target }) => {
      const button = target.closest("button");
      actions.mark(index, button ? button.dataset.verdict : this.toggled(index, "FDB"));
    });
    onTile("contextmenu", (index, event) => {
      event.preventDefault();
      actions.mark(index, this.toggled(index, "MDB"));
    });
    // Tiles that scroll under a resting pointer must not take the focus from the keys.
    onTile("pointermove", (index, event) => {
      if (event.pointerType === "mouse" && (event.movementX || event.movementY)) actions.point(index);
    });
  }

  get columns() {
    return this.#layout.columns;
  }

  /** The index of the first suggestion that has never been in sight, or -1. */
  get unseen() {
    const passed = ({ sheet, block }) => sheet.verdict(block) || this.#seen.has(block) || !pictures.has(sheet.task);
    return this.#items.findIndex((item) => !passed(item));
  }

  /** That verdict, or TDB if the item shows it already. */
  toggled(index, verdict) {
    const { sheet, block } = this.#items[index];
    return sheet.shown(block) === verdict ? "TDB" : verdict;
  }

  render(items, focus, edges) {
    this.#focus = focus;
    this.#edges = edges;
    if (items !== this.#items) {
      this.#items = items;
      this.#scrollTo(0);
      this.#arrange();
    }
    this.#paint();
  }

  reveal(index) {
    const { columns, step } = this.#layout;
    const top = Math.floor(index / columns) * step.y;
    this.#scrollTo(Math.min(top, Math.max(this.#scroll, top + step.y + GAP - this.#room.height)));
    this.#paint();
  }

  /** Scrolls an item to the top, or as near as it will go. */
  turnTo(index) {
    const { columns, step } = this.#layout;
    const end = Math.max(this.#content.offsetHeight - this.#room.height, 0);
    this.#scrollTo(Math.min(Math.floor(index / columns) * step.y, end));
    this.#paint();
  }

  #scrollTo(top) {
    if (top !== this.#scroll) this.#element.scrollTop = this.#scroll = top;
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    const buttons = parseFloat(getComputedStyle(this.#element).getPropertyValue("--buttons"));
    this.#room = { width, height, buttons };
    this.#arrange();
    this.#paint();
  }

  #arrange() {
    const { width, height, buttons } = this.#room;
    const count = this.#items.length;
    const { columns, crop, step } = (this.#layout = arrange(count || 1, width, height, buttons));
    const { style } = this.#content;
    style.height = `${Math.ceil(count / columns) * step.y + GAP}px`;
    style.setProperty("--crop-width", `${crop.width}px`);
    style.setProperty("--crop-height", `${crop.height}px`);

    const needed = Math.min(count, (Math.ceil(height / step.y) + 1) * columns);
    while (this.#tiles.length > needed) this.#tiles.pop().element.remove();
    while (this.#tiles.length < needed) {
      this.#tiles.push({ element: this.#content.appendChild(fromTemplate("tile")), drawn: [] });
    }
  }

  #paint() {
    const { columns, crop, step } = this.#layout;
    const count = this.#tiles.length;
    const top = Math.max(0, Math.floor(this.#scroll / step.y)) * columns;
    const first = Math.min(top, this.#items.length - count);
    for (let index = first; index < first + count; index++) this.#paintTile(this.#tiles[index % count], index);

    // A crop is in sight if its middle is.
    const before = (y) => Math.max(0, Math.ceil((y - GAP - crop.height / 2) / step.y)) * columns;
    const [start, end] = [before(this.#scroll), before(this.#scroll + this.#room.height)];
    for (const { sheet, block } of this.#items.slice(start, end)) {
      if (pictures.has(sheet.task)) this.#seen.add(block);
    }
    setText(byId("confirm-label"), this.unseen < 0 ? "Confirm" : "More");
    const below = this.#items.length - end;
    byId("below").hidden = below <= 0;
    setText(byId("below"), `${below.toLocaleString("en")} more below`);
  }

  #paintTile(tile, index) {
    const { element } = tile;
    const { columns, crop, step } = this.#layout;
    const { sheet, block } = this.#items[index];
    const [verdict, suggested] = [sheet.shown(block), !sheet.verdict(block)];
    setAttributes(element, { "aria-current": index === this.#focus });

    const [x, y] = [GAP + (index % columns) * step.x, GAP + Math.floor(index / columns) * step.y];
    const loaded = pictures.has(sheet.task);
    const drawn = [block, index, verdict, suggested, loaded, this.#edges, x, y, crop.width, crop.height];
    if (drawn.every((value, place) => value === tile.drawn[place])) return;
    tile.drawn = drawn;

    Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
    setAttributes(element, {
      "data-index": index,
      "data-block": block.id,
      "data-verdict": verdict,
      "data-suggested": suggested,
      "aria-label": describe(this.#items, index),
    });
    for (const button of element.querySelectorAll("button")) {
      setAttributes(button, { "aria-pressed": !suggested && button.dataset.verdict === verdict });
    }
    const overruled = block.ruling && block.ruling !== verdict;
    Object.assign(element.querySelector(".ruling"), { hidden: !overruled, textContent: `Manager: ${block.ruling}` });
    drawCrop(element.firstElementChild, crop, sheet.task, block, this.#edges ? { verdict, suggested } : null);
  }
}

export function describe(items, index) {
  const { sheet, block } = items[index];
  const state = sheet.verdict(block) ? "marked" : "suggested";
  return `Block ${index + 1} of ${items.length}: ${state} ${sheet.shown(block)}`;
}

/** Blocks in their order, but with each one's twins brought up beside it: a list of such groups. */
export function twinGroups(blocks) {
  const waiting = new Map(blocks.map((block) => [block.id, block]));
  const groups = [];
  for (const block of blocks) {
    if (!waiting.delete(block.id)) continue;
    const group = [block];
    for (const member of group) {
      for (const id of member.twins) {
        if (waiting.has(id)) group.push(waiting.get(id));
        waiting.delete(id);
      }
    }
    groups.push(group);
  }
  return groups;
}
