// What the image view and the wall share: pages of crops, the focus, marking, confirming, going back and undo.

import { byId, setAttributes, setText } from "./dom.js";
import { Grid, describe } from "./grid.js";
import { isDrawing, outbox } from "./outbox.js";
import { pictures } from "./pictures.js";
import { settleRefusal } from "./refusals.js";
import { AFTER_PAINT_MS, request } from "./server.js";
import { explain, remark, showQueue, showRefusals, showStatus } from "./status.js";
import { chargeTime } from "./stopwatch.js";
import { Supply } from "./supply.js";

const VERDICT_KEYS = { t: "TDB", f: "FDB", m: "MDB", i: "IGNORE" };

const UNDO_STEPS = 500;

/**
 * A page is {sheets, items}, and an item is {sheet, block}. `view` has `counts` and `shortfall` for the supply,
 * `compose(open sheets)`, which gives the next page or null, and `render()` for its own parts.
 */
export class Desk {
  focus = 0;
  overlays = true;

  #view;
  #trail = []; // The pages shown so far.
  #position = 0; // One past the end while there is nothing to show.
  #steps = [];

  constructor(view) {
    this.#view = view;
    this.supply = new Supply(view);
    this.grid = new Grid(byId("crops"), {
      point: (index) => this.#point(index),
      mark: (index, verdict) => this.mark(index, verdict),
    });
    this.supply.addEventListener("change", () => (this.page ? this.render() : this.#turnTo(this.#position)));
    pictures.addEventListener("load", ({ detail: url }) => {
      if (this.page?.sheets.some((sheet) => sheet.task.url === url)) this.render();
    });
    outbox.addEventListener("change", () => this.#renderStatus());
    outbox.addEventListener("saved", ({ detail }) => this.#saved(detail));
    byId("unskip").addEventListener("click", () => this.attempt(() => this.#unskip()));
  }

  get page() {
    return this.#trail[this.#position];
  }

  get item() {
    return this.page?.items[this.focus];
  }

  get atStart() {
    return this.#position === 0;
  }

  get #loading() {
    return Boolean(this.page?.sheets.some((sheet) => !pictures.has(sheet.task)));
  }

  /** The keys that both views have. */
  get commands() {
    const verdicts = Object.entries(VERDICT_KEYS).flatMap(([key, verdict]) => [
      [key, () => this.#markAndAdvance(verdict)],
      [`Shift+${key}`, () => this.#presume(verdict)],
    ]);
    return {
      ...Object.fromEntries(verdicts),
      ArrowLeft: () => this.moveFocus(this.focus - 1),
      ArrowRight: () => this.moveFocus(this.focus + 1),
      ArrowUp: () => this.moveFocus(this.focus - this.grid.columns),
      ArrowDown: () => this.moveFocus(this.focus + this.grid.columns),
      " ": () => this.item && this.mark(this.focus, this.grid.toggled(this.focus, "FDB")),
      Enter: () => this.confirm(),
      u: () => this.undo(),
      "[": () => this.atStart || this.#turnTo(this.#position - 1),
      "]": () => this.#position < this.#trail.length - 1 && this.#turnTo(this.#position + 1),
      h: () => this.#toggleOverlays(),
      "?": () => byId("help").showModal(),
    };
  }

  start() {
    outbox.send();
    this.supply.refill();
  }

  /** Shows a page, and puts it before all the others. */
  prepend(page) {
    this.#trail.unshift(page);
    this.#turnTo(0);
  }

  hasShown(id) {
    return this.#trail.some((page) => page.sheets.some((sheet) => sheet.id === id));
  }

  /** Runs something that needs the server, and says so if it fails. */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      remark(explain(error));
    }
    this.render();
  }

  moveFocus(index) {
    if (!this.page?.items[index]) return;
    this.#point(index);
    this.grid.reveal(index);
    this.#view.reveal?.(this.item);
    setText(byId("announcement"), describe(this.page.items, index));
  }

  /** Makes a change to the page's sheets as one step that can be undone. */
  edit(change) {
    const { page, focus } = this;
    if (!page) return;
    chargeTime(this.page);
    const snapshots = () => page.sheets.map((sheet) => sheet.snapshot());
    const before = snapshots();
    change();
    this.#steps.push({ page, focus, before, after: snapshots() });
    if (this.#steps.length > UNDO_STEPS) this.#steps.shift();
  }

  /** As `edit`, and shows the result. */
  act(change) {
    this.edit(change);
    this.render();
  }

  mark(index, verdict) {
    const { sheet, block } = this.page.items[index];
    this.focus = index;
    this.act(() => sheet.mark(block, verdict));
  }

  #markAndAdvance(verdict) {
    if (!this.item) return;
    this.mark(this.focus, verdict);
    this.moveFocus(this.focus + 1);
  }

  #presume(verdict) {
    this.act(() => this.#eachSheet((sheet, blocks) => sheet.presume(blocks, verdict)));
  }

  /** Nobody answers for a crop that they have not seen, so until all have been, this shows the next ones. */
  confirm() {
    if (this.#loading) return remark("Wait for the picture.");
    const { unseen } = this.grid;
    if (unseen >= 0) {
      this.grid.turnTo(unseen);
      return this.moveFocus(unseen);
    }
    this.leave(() => this.#eachSheet((sheet, blocks) => sheet.confirm(blocks, this.#view.counts)));
  }

  /** Makes a last change to the page, and goes on to the next. */
  leave(change) {
    if (!this.page) return;
    this.edit(change);
    this.#turnTo(this.#position + 1);
    setTimeout(() => this.supply.refill(), AFTER_PAINT_MS);
  }

  undo() {
    const step = this.#steps.pop();
    if (!step) return remark("There is nothing to undo.");
    const { page, focus, before, after } = step;
    page.sheets.forEach((sheet, index) => {
      sheet.revert(before[index], after[index]);
      this.supply.hold(sheet);
    });
    if (page !== this.page) this.#turnTo(this.#trail.indexOf(page));
    this.moveFocus(focus);
    this.render();
  }

  render() {
    const { page, supply } = this;
    const tasks = (sheets = []) => sheets.map((sheet) => sheet.task);
    pictures.keep(tasks(page?.sheets), tasks([...supply.open, ...(this.#trail[this.#position - 1]?.sheets ?? [])]));
    byId("work").classList.toggle("vacant", !page);
    setAttributes(byId("work"), { "aria-busy": this.#loading });
    byId("desk").classList.toggle("bare", !this.overlays);
    this.#view.render();
    this.grid.render(page?.items ?? [], this.focus, this.overlays);

    setAttributes(byId("hide"), { "aria-pressed": !this.overlays });
    byId("undo").disabled = !this.#steps.length;
    byId("forward").disabled = this.#position >= this.#trail.length - 1;
    for (const control of document.querySelectorAll("[data-needs-page]")) control.disabled = !page;
    byId("no-picture").hidden = !page?.sheets.some((sheet) => pictures.failed(sheet.task));
    showQueue(supply, !page);
    this.#renderStatus();
  }

  #turnTo(position) {
    chargeTime(this.page);
    if (position === this.#trail.length) {
      const page = this.#view.compose(this.supply.open);
      if (page) this.#trail.push(page);
    }
    this.#position = position;
    this.focus = 0;
    remark("");
    this.render();
    setText(byId("announcement"), byId("title").textContent);
  }

  #point(index) {
    if (index === this.focus) return;
    this.focus = index;
    this.render();
  }

  #toggleOverlays() {
    this.overlays = !this.overlays;
    this.render();
  }

  #eachSheet(visit) {
    for (const sheet of this.page.sheets) {
      visit(sheet, this.page.items.filter((item) => item.sheet === sheet).map((item) => item.block));
    }
  }

  #saved({ save, answer }) {
    if (isDrawing(save) && !outbox.drawings(save.image).length) {
      this.supply.known(save.image)?.followOutlines(answer);
      this.render();
    }
    if (answer.late?.length) {
      remark(`Others answered first on ${save.name}. Your answers there are in its history, but do not count.`);
    }
    if (!this.page && !outbox.waiting.length) this.supply.refill();
  }

  async #unskip() {
    await request("DELETE", "skips/");
    await this.supply.refill();
  }

  #renderStatus() {
    showStatus(this.page?.sheets.some((sheet) => sheet.hasDraft), this.supply.error);
    showRefusals((save, choice) =>
      this.attempt(async () => {
        await settleRefusal(save, choice, this.supply);
        await this.supply.refill();
      }),
    );
  }
}
