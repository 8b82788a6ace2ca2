// The wall: a page of crops from several images, for detectors whose blocks are mostly alike.

import { bindCommands } from "./commands.js";
import { Desk } from "./desk.js";
import { byId, plural, setText } from "./dom.js";
import { twinGroups } from "./grid.js";
import { PIXEL_BUDGET, pictures, pixels } from "./pictures.js";
import { Viewer } from "./viewer.js";

const PAGE = 60;
const MOST_HELD = 80;
const GROUP_ORDER = ["TDB", "MDB", "FDB", "IGNORE"];

const context = byId("context");
const viewer = new Viewer(byId("viewer"));
const reveal = ({ block }) => context.open && viewer.reveal(block);
const desk = new Desk({ counts: false, shortfall, compose, reveal, render });

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const cropsIn = (sheets) => sum(sheets.map((sheet) => sheet.unsentBlocks.length));

/** Enough images for this page and two more, going by how many blocks those in hand have. */
function shortfall(open) {
  const crops = cropsIn(open);
  const wanted = crops ? Math.ceil(((3 * PAGE - crops) * open.length) / crops) : 4;
  return Math.min(wanted, MOST_HELD - open.length);
}

/** Takes the images in turn, so that each is soon finished. Twins stay together. */
function compose(open) {
  const { exhausted, error } = desk.supply;
  if (cropsIn(open) < PAGE && shortfall(open) > 0 && !exhausted && !error) return null; // More are on their way.
  const groups = [];
  let [crops, room] = [0, PIXEL_BUDGET / 2];
  for (const sheet of open) {
    room -= pixels(sheet.task);
    if (crops >= PAGE || (crops && room < 0)) break;
    for (const group of groupsOf(sheet)) {
      if (crops >= PAGE) break;
      groups.push(group);
      crops += group.blocks.length;
    }
  }
  const items = groups.sort(byRank).flatMap(({ sheet, blocks }) => blocks.map((block) => ({ sheet, block })));
  return crops ? { sheets: [...new Set(items.map((item) => item.sheet))], items } : null;
}

/** An image's open blocks as groups of twins with one suggestion. */
function groupsOf(sheet) {
  const groups = GROUP_ORDER.flatMap((verdict, order) => {
    const alike = sheet.unsentBlocks.filter((block) => sheet.shown(block) === verdict);
    const doubt = (blocks) => Math.max(...blocks.map((block) => block.doubt));
    return twinGroups(alike).map((blocks) => ({ sheet, blocks, order, doubt: doubt(blocks) }));
  });
  return groups.sort(byRank);
}

function byRank(first, second) {
  return first.order - second.order || second.doubt - first.doubt;
}

function render() {
  const { page, item } = desk;
  const title = page && `${plural(page.items.length, "block")} of ${plural(page.sheets.length, "image")}`;
  setText(byId("title"), title ?? "Wall");
  byId("back").disabled = desk.atStart;
  for (const tally of document.querySelectorAll("[data-tally]")) {
    const alike = page?.items.filter(({ sheet, block }) => sheet.shown(block) === tally.dataset.tally);
    setText(tally, String(alike?.length ?? 0));
  }
  if (context.open && item) {
    setText(byId("context-title"), item.sheet.task.name);
    viewer.render(item.sheet, item.block);
  }
}

function toggleContext() {
  if (context.open) context.close();
  else if (desk.item) context.showModal();
  desk.render();
}

/** The page's other crops come back on the next one, with their marks. */
function skipMissing() {
  const missing = desk.page?.sheets.filter((sheet) => pictures.failed(sheet.task));
  if (missing?.length) desk.leave(() => missing.forEach((sheet) => sheet.skip()));
}

function commands() {
  return {
    ...desk.commands,
    s: skipMissing,
    v: toggleContext,
    ...(context.open ? { Enter: toggleContext, z: () => viewer.toggleZoom(desk.item.block) } : {}),
  };
}

bindCommands(commands);
desk.start();
