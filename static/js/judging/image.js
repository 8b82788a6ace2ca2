// The image view: one picture at a time, with its blocks, its count and its outlines.

/** @import { Item, Page } from "./desk.js" */
/** @import { Mode } from "./drawing/outlining.js" */
/** @import { Block, Commands, Tool } from "./types.js" */
/** @import { ImageWork } from "./work.js" */
import { Desk } from "./desk.js";
import { Counting } from "./drawing/counting.js";
import { Outlining } from "./drawing/outlining.js";
import { Session } from "./session.js";
import { Reservations } from "./sync/reservations.js";
import { request } from "./sync/server.js";
import { twinGroups } from "./twins.js";
import { ZOOM_STEP } from "./view/camera.js";
import { byId, find, setAttributes, setText } from "./view/dom.js";
import { Flagging } from "./view/flagging.js";
import { Loupe } from "./view/loupe.js";
import { remark } from "./view/remarks.js";
import { Viewer } from "./view/viewer.js";

const HELD = 6; // The image on show, and five to go on with.

const askedId = Number(new URLSearchParams(location.search).get("image"));
const viewer = new Viewer(byId("viewer"));
const loupe = new Loupe(find("#loupe", HTMLCanvasElement));
const reservations = new Reservations({ counts: true, shortfall: (open) => HELD - open.length });
const desk = new Desk(reservations, {
  counts: true,
  compose: ([work]) => work && pageOf(work),
  commands,
  render,
  reveal: ({ block }) => viewer.reveal(block),
});
const session = new Session(desk, reservations);
const flagging = new Flagging(desk);
const counting = new Counting(desk, viewer);
const outlining = new Outlining(desk, viewer);

/** @type {Tool} A tap finds a block's crop. Tapping again goes through the blocks that overlap there. */
const pointing = {
  tap(_, event) {
    const hits = viewer.blocksAt(event);
    const next = hits[(desk.item ? hits.indexOf(desk.item.block) + 1 : 0) % hits.length];
    desk.moveFocus(desk.page?.items.findIndex((item) => item.block === next) ?? -1);
  },
};
/** @type {Record<string, Tool>} By the name that their buttons and the style sheet know. */
const tools = { judge: pointing, count: counting, outline: outlining };
viewer.tool = pointing;

/**
 * Its items follow the task's blocks, which change when outlines are completed or a method is added.
 * @param {ImageWork} work
 * @returns {Page}
 */
function pageOf(work) {
  /** @type {{blocks?: Block[], items: Item[]}} */
  let made = { items: [] };
  return {
    images: [work],
    get items() {
      const { blocks } = work.task;
      if (blocks !== made.blocks)
        made = {
          blocks,
          items: twinGroups(blocks)
            .flat()
            .map((block) => ({ work, block })),
        };
      return made.items;
    },
  };
}

function render() {
  const work = desk.page?.images[0];
  if (work) viewer.render(work, desk.item?.block);
  loupe.render(desk.item, desk.overlays);
  counting.render(work);
  outlining.render(work);

  for (const [name, tool] of Object.entries(tools)) {
    setAttributes(byId(`${name}-tool`), { "aria-pressed": tool === viewer.tool });
    if (tool === viewer.tool) setAttributes(byId("viewer"), { "data-tool": name });
  }
  const blockless = work?.task.blocks.length === 0;
  byId("picture").classList.toggle("wide", blockless || viewer.tool !== pointing);
  byId("no-blocks").hidden = !blockless;
  byId("judged").hidden = !work?.finished || work.late.size > 0;
  byId("too-late").hidden = !work?.late.size;
  setText(byId("title"), work?.task.name ?? "Judge");
  setAttributes(byId("work"), { "data-image": work?.id ?? "" });
  // Once past the image that the address names, a reload must not go back to it.
  if (location.search && work?.id !== askedId) history.replaceState(null, "", location.pathname);
}

/**
 * @param {Tool} tool
 * @param {Mode | null} mode For outlining.
 */
function useTool(tool, mode = null) {
  viewer.tool = tool;
  outlining.use(mode);
  desk.render();
}

/** @param {number} id */
async function open(id) {
  const work = await reservations.fetch(id);
  if (!desk.hasShown(id)) desk.prepend(pageOf(work)); // Two quick presses may both have asked for it.
}

/** Goes back beyond what this page has shown, to the latest of the images judged before. */
async function openEarlier() {
  for (let number = 1; ; number++) {
    /** @type {{results: {id: number}[], next: string | null}} */
    const { results, next } = await request("GET", `judged/?page=${number}`);
    const earlier = results.find(({ id }) => !desk.hasShown(id));
    if (earlier) return open(earlier.id);
    if (!next) return remark("You have judged nothing before this image.");
  }
}

/**
 * @param {Commands} shared
 * @returns {Commands}
 */
function commands(shared) {
  const work = desk.page?.images[0];
  return {
    ...shared,
    ...counting.commands,
    Enter: (event) => (desk.hasUnseen || counting.demand()) && shared.Enter?.(event),
    "[": desk.atStart ? () => session.attempt(openEarlier) : shared["["],
    s: (event) => desk.refuseIfTooSoon(event) || desk.leave(() => work?.skip()),
    "!": () => work && flagging.open(work),
    "+": () => viewer.camera.zoom(ZOOM_STEP),
    "-": () => viewer.camera.zoom(1 / ZOOM_STEP),
    z: () => viewer.camera.toggleZoom(desk.item?.block.rectangle),
    Escape: () => useTool(pointing),
    j: () => useTool(pointing),
    c: () => useTool(viewer.tool === counting ? pointing : counting),
    o: () => (viewer.tool === outlining ? useTool(pointing) : useTool(outlining, "box")),
    a: () => useTool(outlining, "adjust"),
    b: () => useTool(outlining, "box"),
    r: () => useTool(outlining, "rotated"),
    p: () => useTool(outlining, "polygon"),
    k: () => desk.item && outlining.adopt(desk.item),
    ...(viewer.tool === outlining ? outlining.commands : {}),
  };
}

if (Number.isInteger(askedId) && askedId > 0) await session.attempt(() => open(askedId));
session.start();
