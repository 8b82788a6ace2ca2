// The image view: one picture at a time, with its blocks, its texts and its outlines.

/** @import { Item, Page, Source } from "./desk.js" */
/** @import { Mode } from "./drawing/outlining.js" */
/** @import { Block, Commands, Tool } from "./types.js" */
/** @import { ImageWork } from "./work.js" */
import { Desk } from "./desk.js";
import { Counting } from "./drawing/counting.js";
import { Outlining } from "./drawing/outlining.js";
import { byGroup, twinRuns } from "./groups.js";
import { Locating } from "./texts/locating.js";
import { ZOOM_STEP } from "./view/camera.js";
import { byId, find, setAttributes, setText } from "./view/dom.js";
import { Loupe } from "./view/loupe.js";
import { Viewer } from "./view/viewer.js";

export class ImageView {
  desk;

  #viewer = new Viewer(byId("viewer"));
  #loupe = new Loupe(find("#loupe", HTMLCanvasElement));
  #counting;
  #locating;
  #outlining;
  /** @type {Record<string, Tool>} By the name that their buttons and the style sheet know. */
  #tools;

  /**
   * @param {Source} source
   * @param {(commands: Commands) => Commands} amend Has the last word on what the keys do.
   */
  constructor(source, amend) {
    this.desk = new Desk(source, {
      counts: true,
      compose: ([work]) => work && pageOf(work),
      commands: (shared) => amend(this.#commands(shared)),
      render: () => this.#render(),
      reveal: ({ block }) => this.#viewer.reveal(block),
      follow: (item, verdict) => this.#locating.follow(item, verdict),
    });
    this.#counting = new Counting(this.desk);
    this.#locating = new Locating(this.desk, this.#viewer);
    this.#outlining = new Outlining(this.desk, this.#viewer);
    /** @type {Tool} Once the picture is zoomed, a drag is needed for panning. */
    const judge = {
      tap: (place, event) => this.#tap(place, event),
      grab: (place) => (this.#correctsTexts && this.#viewer.camera.showsWhole ? this.#locating.grab(place) : null),
    };
    this.#tools = { judge, count: this.#locating, outline: this.#outlining };
    this.#viewer.tool = judge;
  }

  get work() {
    return this.desk.page?.images[0];
  }

  /** Where texts are proposed, correcting them is part of judging and takes no tool. */
  get #correctsTexts() {
    return Boolean(this.work?.isGuided && this.work.mayLocate && this.desk.overlays);
  }

  /**
   * Otherwise a tap finds a block's crop, and tapping again goes through the blocks that overlap there.
   * @type {NonNullable<Tool["tap"]>}
   */
  #tap(place, event) {
    if (this.#correctsTexts) return this.#locating.tap(place, event);
    const [{ desk }, hits] = [this, this.#viewer.blocksAt(event)];
    const next = hits[(desk.item ? hits.indexOf(desk.item.block) + 1 : 0) % hits.length];
    desk.moveFocus(desk.page?.items.findIndex((item) => item.block === next) ?? -1);
  }

  #render() {
    const { desk, work } = this;
    const { tool } = this.#viewer;
    if (work) this.#viewer.render(work, desk.item?.block);
    this.#loupe.render(desk.item, desk.overlays);
    for (const part of [this.#counting, this.#locating, this.#outlining]) part.render(work);

    for (const [name, each] of Object.entries(this.#tools)) {
      setAttributes(byId(`${name}-tool`), { "aria-pressed": each === tool });
      if (each === tool) setAttributes(byId("viewer"), { "data-tool": name });
    }
    const [blockless, isJudging] = [work?.task.blocks.length === 0, tool === this.#tools.judge];
    const correctsTexts = tool === this.#locating || (isJudging && this.#correctsTexts);
    byId("picture").classList.toggle("wide", blockless || !isJudging);
    byId("work").classList.toggle("correcting", correctsTexts);
    byId("text-tools").hidden = tool !== this.#locating;
    byId("no-blocks").hidden = !blockless;
    byId("judged").hidden = !work?.finished || work.late.size > 0;
    byId("too-late").hidden = !work?.late.size;
    setText(byId("title"), work?.task.name ?? "Judge");
    setAttributes(byId("work"), { "data-image": work?.id ?? "" });
  }

  /**
   * @param {string} name
   * @param {Mode | null} mode For outlining.
   */
  #use(name, mode = null) {
    this.#viewer.tool = this.#tools[name];
    this.#locating.unpick();
    this.#outlining.use(mode);
    this.desk.render();
  }

  /**
   * @param {Commands} shared
   * @returns {Commands}
   */
  #commands(shared) {
    const { desk } = this;
    const { tool, camera } = this.#viewer;
    return {
      ...shared,
      ...this.#counting.commands,
      Enter: (event) => (desk.hasUnseen || this.#counting.demand()) && shared.Enter?.(event),
      "+": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
      z: () => camera.toggleZoom(desk.item?.block.rectangle),
      Escape: () => this.#use("judge"),
      j: () => this.#use("judge"),
      c: () => this.#use(tool === this.#locating ? "judge" : "count"),
      o: () => (tool === this.#outlining ? this.#use("judge") : this.#use("outline", "box")),
      a: () => this.#use("outline", "adjust"),
      b: () => this.#use("outline", "box"),
      r: () => this.#use("outline", "rotated"),
      p: () => this.#use("outline", "polygon"),
      k: () => desk.item && this.#outlining.adopt(desk.item),
      ...(tool === this.#outlining ? this.#outlining.commands : this.#locating.commands),
    };
  }
}

/**
 * Its items follow the task's blocks, which change when outlines are completed or a method is added.
 * @param {ImageWork} work
 * @returns {Page}
 */
export function pageOf(work) {
  /** @type {{blocks?: Block[], items: Item[]}} */
  let made = { items: [] };
  return {
    images: [work],
    get items() {
      const { blocks } = work.task;
      if (blocks !== made.blocks) {
        const ordered = twinRuns(blocks).flat().sort(byGroup);
        made = { blocks, items: ordered.map((block) => ({ work, block })) };
      }
      return made.items;
    },
  };
}
