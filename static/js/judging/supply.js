// The images that this page holds: reserved ahead, renewed while it is open, and given back when it closes.

import { isDrawing, outbox } from "./outbox.js";
import { RETRY_MS, request, settings } from "./server.js";
import { Sheet } from "./sheet.js";

const RENEW_MS = 4 * 60 * 1000;
const IDLE_MS = 30 * 60 * 1000; // After this long without a touch, others may have the images.
const RECHECK_MS = 20_000; // For new work, once there is none.
const MOST_AT_ONCE = 20;

/** Dispatches "change" after each answer from the server, and each failure to get one. */
export class Supply extends EventTarget {
  /** The server's figures, or null before its first answer. */
  queue = null;
  /** Whether the server had less to give than was asked for. */
  exhausted = false;
  error = null;

  #sheets = new Map(); // Every image that this page has had, by id.
  #held = new Set(); // In the order to judge them.
  #counted = []; // The sheets that the server last took for unfinished.
  #tabs = new BroadcastChannel(settings.scope);
  #plan;
  #asking = false;
  #askAgain = false;
  #timer;
  #touched = Date.now();

  /** `plan` has `counts`, whether counts are asked for, and `shortfall(open sheets)`, how many more to reserve. */
  constructor(plan) {
    super();
    this.#plan = plan;
    outbox.addEventListener("foreign", ({ detail: { save } }) => {
      this.#sheets.get(save.image)?.absorb([save]);
      this.dispatchEvent(new Event("change"));
    });
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => this.#touch());
    addEventListener("online", () => this.refill());
    addEventListener("pageshow", (event) => event.persisted && this.refill());
    addEventListener("pagehide", () => this.#release());
    // Reservations are the person's and not the tab's, so what a closing tab gives back must be taken again.
    this.#tabs.onmessage = () => setTimeout(() => this.#idle || this.refill(), RETRY_MS);
  }

  /** The held sheets that still need something. */
  get open() {
    return [...this.#held].filter((sheet) => this.#needsWork(sheet));
  }

  /** How many images are left, allowing for those finished since the server said. */
  get left() {
    const since = this.#counted.filter((sheet) => !this.#needsWork(sheet)).length;
    return Math.max(this.queue.left - since, this.open.length);
  }

  known(id) {
    return this.#sheets.get(id);
  }

  /** Holds a sheet again, after an undo has reopened it. */
  hold(sheet) {
    this.#held = new Set([sheet, ...this.#held]);
  }

  /** One image, whether or not it needs anything. */
  async fetch(id) {
    const before = outbox.saves;
    const sheet = this.#take(await request("GET", `images/${id}/task/`), before);
    this.#held.add(sheet);
    return sheet;
  }

  async refill() {
    this.#askAgain = this.#asking;
    if (this.#asking) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    try {
      await this.#ask();
      this.error = null;
    } catch (error) {
      this.error = error;
    }
    this.#asking = false;
    this.dispatchEvent(new Event("change"));
    const short = !this.exhausted && this.#plan.shortfall(this.open) > 0;
    if (!this.error && (this.#askAgain || short)) return this.refill();
    const pause = this.error ? RETRY_MS : this.open.length ? RENEW_MS : RECHECK_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#idle || this.refill(), pause);
  }

  async #ask() {
    const open = this.open;
    const before = outbox.saves;
    const answered = before.filter((save) => !isDrawing(save)).map((save) => save.image);
    const have = [...new Set([...open.map((sheet) => sheet.id), ...answered])];
    const count = Math.min(Math.max(this.#plan.shortfall(open), 0), MOST_AT_ONCE);
    const order = { count, have, blocks_only: !this.#plan.counts };
    const { tasks, reserved, ...queue } = await request("POST", "tasks/", order);
    // An image that an unsent undo has reopened looks finished to the server, and is not lost.
    const safe = new Set([...reserved, ...answered]);
    this.#held = new Set(this.open.filter((sheet) => safe.has(sheet.id) || !open.includes(sheet)));
    const already = this.#held.size;
    for (const task of tasks) {
      const sheet = this.#take(task, before);
      sheet.skipped = false;
      if (this.#needsWork(sheet)) this.#held.add(sheet);
    }
    if (count) this.exhausted = tasks.length < count || this.#held.size === already;
    this.queue = queue;
    this.#counted = [...reserved, ...tasks.map((task) => task.id)].flatMap((id) => this.known(id) ?? []);
  }

  /** The task may predate any save that was unsent when it was asked for, even one that has gone since. */
  #take(task, savesBefore) {
    const saves = [...savesBefore, ...outbox.saves];
    if (this.#sheets.has(task.id)) this.#sheets.get(task.id).load(task, saves);
    else this.#sheets.set(task.id, new Sheet(task, saves));
    return this.#sheets.get(task.id);
  }

  #needsWork(sheet) {
    return !sheet.skipped && (this.#plan.counts ? !sheet.finished : sheet.unsentBlocks.length > 0);
  }

  get #idle() {
    return Date.now() - this.#touched > IDLE_MS;
  }

  /** Coming back from a break, find out at once which images are still ours. */
  #touch() {
    const rested = Date.now() - this.#touched > RENEW_MS;
    this.#touched = Date.now();
    if (rested) this.refill();
  }

  #release() {
    const drafted = this.open.filter((sheet) => sheet.hasDraft).map((sheet) => sheet.id);
    const keep = [...drafted, ...outbox.saves.map((save) => save.image)];
    // If this never arrives, the reservations expire.
    request("DELETE", "tasks/", { keep }, { keepalive: true }).catch(() => {});
    this.#tabs.postMessage("released");
  }
}
