// Counting by saying where the texts are: removing, adding, joining and cutting them, by pointer and by key.

/** @import { Desk, Item } from "../desk.js" */
/** @import { Commands, Drag, Point, Text, Verdict } from "../types.js" */
/** @import { Viewer } from "../view/viewer.js" */
/** @import { ImageWork } from "../work.js" */
/** @import { Edited } from "./edits.js" */
import { area, shifted } from "../drawing/geometry.js";
import { ARROWS } from "../view/commands.js";
import { dataAt, plural } from "../view/dom.js";
import { remark } from "../view/remarks.js";
import { isRepeat } from "../view/repeats.js";
import * as edits from "./edits.js";
import { TextLayer } from "./layer.js";
import { holds, rectangleOf } from "./polygons.js";

const REACH = 12; // In screen pixels. So is one nudge.
/** @type {Text[]} */
const NONE = [];

export class Locating {
  #desk;
  #camera;
  #layer;
  /** @type {ImageWork | undefined} */
  #work;
  /** @type {{index: number, focus: number} | null} A text that was picked, until another crop gets the focus. */
  #picked = null;

  /**
   * @param {Desk} desk
   * @param {Viewer} viewer
   */
  constructor(desk, viewer) {
    this.#desk = desk;
    this.#camera = viewer.camera;
    this.#layer = new TextLayer(viewer);
  }

  /** @returns {Commands} */
  get commands() {
    const [texts, index] = [this.#texts, this.#inFocus];
    /** @param {() => Edited | null} edit */
    const onText = (edit) => () =>
      index < 0 ? remark("No text is in focus. N goes through them, and so do their crops.") : this.#apply(edit());
    const remove = onText(() => edits.removed(texts, index));
    /** @type {Commands} */
    const commands = {
      n: () => this.#pick(index + 1),
      "Shift+n": () => this.#pick(Math.max(index, 0) - 1),
      e: () => this.#addInSight(),
      x: remove,
      Delete: remove,
      g: onText(() => (texts.length > 1 ? edits.joined(texts, index, edits.neighbourOf(texts, index)) : null)),
      "/": onText(() => edits.cutAcross(texts, index, this.#picked ? [] : this.#desk.item?.block.points)),
    };
    if (this.#picked && index >= 0 && edits.isPoint(texts[index])) {
      for (const [key, [x, y]] of Object.entries(ARROWS)) {
        commands[key] = () => this.#nudge(index, [x * this.#reach, y * this.#reach]);
      }
    }
    return commands;
  }

  /**
   * A tap on a number removes its text, and one where there is no text adds one. On a text, it picks that.
   * @param {Point} place
   * @param {PointerEvent} event
   */
  tap(place, event) {
    if (isRepeat(event)) return;
    const number = dataAt(event, "mark");
    const index = edits.textAt(this.#texts, place, 0);
    if (number) this.#apply(edits.removed(this.#texts, Number(number)));
    else if (index >= 0) this.#pick(index);
    else this.#add(place);
  }

  /**
   * @param {Point} start
   * @returns {Drag}
   */
  grab(start) {
    const [work, texts] = [this.#work, this.#texts];
    /** @type {Edited | null} */
    let edited = null;
    return {
      move: (to) => {
        edited = edits.stroked(texts, start, to, this.#reach);
        this.#layer.showStroke([start, to], edited?.texts.filter((text) => !texts.includes(text)) ?? []);
      },
      drop: () => {
        this.#layer.showStroke([], []);
        // A key may have turned the page, or changed the texts, while the pointer was down.
        if (edited && work === this.#work && texts === this.#texts) this.#apply(edited);
      },
      cancel: () => this.#layer.showStroke([], []),
    };
  }

  /**
   * Call it as part of marking a block.
   * @param {Item} item
   * @param {Verdict} verdict
   */
  follow({ work, block }, verdict) {
    if (!work.isGuided || !work.isLocated || !work.mayLocate) return;
    const edited = edits.followed(this.#texts, block, verdict);
    if (edited) {
      work.locate(edited.texts);
      if (edited.what !== "stretched") remark(describe(edited));
    } else if (verdict === "MDB" && work.textOf(block) < 0) {
      remark("That block lies on no numbered text. To count its text, drag along that in the picture.");
    }
    work.spreadIgnore(block);
  }

  /** @param {ImageWork | undefined} work */
  render(work) {
    if (work !== this.#work || this.#picked?.focus !== this.#desk.focus) this.#picked = null;
    this.#work = work;
    this.#layer.show(this.#texts, { inFocus: this.#inFocus, numbered: Boolean(work?.isLocated) });
  }

  get #texts() {
    return this.#work?.texts ?? NONE;
  }

  /** The index of the picked text, or else of the one that the block in focus lies on, or -1. */
  get #inFocus() {
    const { item } = this.#desk;
    const index = this.#picked?.index ?? item?.work.textOf(item.block) ?? -1;
    return index < this.#texts.length ? index : -1;
  }

  get #reach() {
    return REACH / this.#camera.scale;
  }

  /**
   * Its first crop gets the focus too, so that it is seen magnified.
   * @param {number} wanted Any whole number, as the texts are gone through in a ring.
   */
  #pick(wanted) {
    const [work, texts] = [this.#work, this.#texts];
    if (!texts.length) return remark("No text is located here. E adds one.");
    const index = (wanted + texts.length) % texts.length;
    this.#desk.moveFocus(this.#desk.page?.items.findIndex(({ block }) => work?.textOf(block) === index) ?? -1);
    this.#picked = { index, focus: this.#desk.focus };
    const [x, y] = rectangleOf(texts[index].points);
    this.#camera.reveal(texts[index].points, [x, y]);
    this.#desk.render();
  }

  /**
   * A block there that looks like text gives the new text its shape.
   * @param {Point} place
   */
  #add(place) {
    const { blocks = [], width = 0, height = 0 } = this.#work?.task ?? {};
    if (place[0] < 0 || place[1] < 0 || place[0] > width || place[1] > height) return;
    const shapes = blocks
      .filter((block) => block.group === "missed" && this.#work?.textOf(block) === -1 && holds(block.points, place))
      .map((block) => block.points);
    this.#apply(edits.added(this.#texts, shapes.toSorted((a, b) => area(b) - area(a))[0] ?? [place]));
  }

  #addInSight() {
    const { width, height } = this.#camera.frame;
    if (!this.#apply(edits.added(this.#texts, [this.#camera.locate([width / 2, height / 2])]))) return;
    this.#pick(-1);
    remark(`Text ${this.#texts.length} is added. The arrows move it into place, until you press Esc.`);
  }

  /**
   * @param {number} index
   * @param {Point} offset
   */
  #nudge(index, offset) {
    const [moved] = edits.added([], shifted(this.#texts[index].points, offset)).texts;
    this.#desk.act(() => this.#work?.locate(this.#texts.with(index, moved)));
  }

  /** Lets go of the picked text. */
  unpick() {
    this.#picked = null;
  }

  /** @param {Edited | null} edited */
  #apply(edited) {
    const work = this.#work;
    if (!work?.mayLocate) return remark("This image's count is not yours to give.");
    if (!edited) return remark("That cannot be done to this text.");
    this.#picked = null;
    this.#desk.act(() => work.locate(edited.texts));
    if (work.isGuided) remark(describe(edited));
    return true;
  }
}

/** @param {Edited} edited */
function describe({ texts, what, index }) {
  const done = {
    added: `Text ${index + 1} is added.`,
    removed: `Text ${index + 1} is removed.`,
    joined: `They are joined as text ${index + 1}.`,
    cut: `It is cut into texts ${index + 1} and ${index + 2}.`,
    stretched: `Text ${index + 1} is stretched.`,
  };
  return `${done[what]} That makes ${plural(texts.length, "text")}.`;
}
