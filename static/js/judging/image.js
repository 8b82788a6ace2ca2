// The image view: one picture at a time, with its blocks, its count and its outlines.

import { bindCommands } from "./commands.js";
import { Counting } from "./counting.js";
import { Desk } from "./desk.js";
import { byId, setAttributes, setText } from "./dom.js";
import { twinGroups } from "./grid.js";
import { Loupe } from "./loupe.js";
import { Outlining } from "./outlining.js";
import { request } from "./server.js";
import { remark } from "./status.js";
import { Viewer } from "./viewer.js";

const HELD = 6; // The image on show, and five to go on with.
const ZOOM_STEP = 1.5;

const asked = new URLSearchParams(location.search).get("image");
const viewer = new Viewer(byId("viewer"));
const loupe = new Loupe(byId("loupe"));
const desk = new Desk({
  counts: true,
  shortfall: (open) => HELD - open.length,
  compose: ([sheet]) => sheet && pageOf(sheet),
  reveal: ({ block }) => viewer.reveal(block),
  render,
});
const counting = new Counting(desk, viewer);
const outlining = new Outlining(desk, viewer);

const pointing = {
  /** Tapping again goes through the blocks that overlap there. */
  tap(_, event) {
    const hits = viewer.blocksAt(event);
    const next = hits[(hits.indexOf(desk.item?.block) + 1) % hits.length];
    desk.moveFocus(desk.page.items.findIndex((item) => item.block === next));
  },
};
const tools = { judge: pointing, count: counting, outline: outlining };
viewer.tool = pointing;

const currentSheet = () => desk.page?.sheets[0];

/** Its items follow the task's blocks, which change when outlines are completed or a method is added. */
function pageOf(sheet) {
  let blocks, items;
  return {
    sheets: [sheet],
    get items() {
      if (blocks !== sheet.task.blocks) {
        blocks = sheet.task.blocks;
        items = twinGroups(blocks).flat().map((block) => ({ sheet, block }));
      }
      return items;
    },
  };
}

function render() {
  const sheet = currentSheet();
  if (viewer.tool === outlining && !sheet?.outlines) return useTool(pointing);
  if (sheet) viewer.render(sheet, desk.item?.block);
  loupe.render(desk.item, desk.overlays);
  counting.render();
  outlining.render();

  for (const [name, tool] of Object.entries(tools)) {
    setAttributes(byId(`${name}-tool`), { "aria-pressed": tool === viewer.tool });
    if (tool === viewer.tool) setAttributes(byId("viewer"), { "data-tool": name });
  }
  byId("outline-tool").disabled = !sheet?.outlines;
  const blockless = sheet?.task.blocks.length === 0;
  byId("picture").classList.toggle("wide", blockless || viewer.tool !== pointing);
  byId("no-blocks").hidden = !blockless;
  byId("judged").hidden = !sheet?.finished;
  setText(byId("title"), sheet?.task.name ?? "Judge");
  setAttributes(byId("work"), { "data-image": sheet?.id ?? "" });
  // Once past the image that the address names, a reload must not go back to it.
  if (location.search && sheet?.id !== Number(asked)) history.replaceState(null, "", location.pathname);
}

function useTool(tool, mode = null) {
  viewer.tool = tool;
  outlining.use(mode);
  desk.render();
}

function withOutlines(action) {
  return () => (currentSheet()?.outlines ? action() : remark("This image's outlines are not yours to draw."));
}

async function open(id) {
  desk.prepend(pageOf(await desk.supply.fetch(id)));
}

/** Goes back beyond what this page has shown, to the latest of the images judged before. */
async function openEarlier() {
  for (let number = 1, more = true; more; number++) {
    const { results, next } = await request("GET", `judged/?page=${number}`);
    const earlier = results.find(({ id }) => !desk.hasShown(id));
    if (earlier) return open(earlier.id);
    more = next;
  }
  remark("You have judged nothing before this image.");
}

function skip() {
  desk.leave(() => currentSheet().skip());
}

function commands() {
  const shared = desk.commands;
  const outline = (mode) => withOutlines(() => useTool(outlining, mode));
  const back = desk.atStart ? () => desk.attempt(openEarlier) : shared["["];
  return {
    ...shared,
    ...counting.commands,
    Enter: () => (desk.grid.unseen >= 0 || counting.demand()) && desk.confirm(),
    "[": back,
    s: skip,
    "!": () => desk.page && byId("flag").showModal(),
    "+": () => viewer.zoom(ZOOM_STEP),
    "-": () => viewer.zoom(1 / ZOOM_STEP),
    z: () => viewer.toggleZoom(desk.item?.block),
    Escape: () => useTool(pointing),
    j: () => useTool(pointing),
    c: () => useTool(viewer.tool === counting ? pointing : counting),
    o: viewer.tool === outlining ? () => useTool(pointing) : outline("box"),
    a: outline("adjust"),
    b: outline("box"),
    r: outline("rotated"),
    p: outline("polygon"),
    k: withOutlines(() => desk.item && outlining.adopt(desk.item)),
    ...(viewer.tool === outlining ? outlining.commands : {}),
  };
}

byId("flag-form").addEventListener("submit", ({ target: form, submitter }) => {
  if (submitter.value === "cancel") return;
  currentSheet().flag(form.elements.comment.value);
  form.reset();
  if (submitter.value === "skip") skip();
  remark("Flagged for a manager.");
});

bindCommands(commands);
if (/^\d+$/.test(asked)) await desk.attempt(() => open(asked));
desk.start();
