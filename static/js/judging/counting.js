// The ATB: typed, stepped, or counted by leaving a numbered mark on each text.

import { byId, setAttributes, svg } from "./dom.js";
import { remark } from "./status.js";
import { pin } from "./viewer.js";

const DIGIT_PAUSE_MS = 2000; // After this long, a digit starts a new number.
const MOST_DIGITS = 4;

export class Counting {
  #desk;
  #layer;
  #field = byId("atb");
  #typed = { answer: null, time: 0 };
  #drawn = null;

  constructor(desk, viewer) {
    this.#desk = desk;
    this.#layer = viewer.layer("marks");
    this.#field.addEventListener("focus", () => this.#field.select());
    this.#field.addEventListener("input", () => this.#set(this.#field.value.replace(/\D/g, "")));
  }

  get commands() {
    const digits = [..."0123456789"].map((digit) => [digit, () => this.#type(digit)]);
    return {
      ...Object.fromEntries(digits),
      Backspace: () => this.#set(String(this.#sheet?.atb ?? "").slice(0, -1)),
      ".": () => this.#step(1),
      ",": () => this.#step(-1),
    };
  }

  /** As the viewer's tool: a tap leaves a mark, or takes away the one that it hits. */
  tap(point, { target }) {
    if (!this.#isOpen()) return;
    const sheet = this.#sheet;
    const hit = target.closest("[data-mark]")?.dataset.mark;
    const marks = hit
      ? sheet.answer.marks.filter((_, index) => index !== Number(hit))
      : [...sheet.answer.marks, point.map(Math.round)];
    this.#desk.act(() => sheet.count(marks.length || null, marks));
  }

  /** Whether the count is there. If not, asks for it. */
  demand() {
    if (!this.#sheet?.task.atb_open || this.#sheet.atb !== null) return true;
    setAttributes(this.#field, { "aria-invalid": true });
    remark("How many texts are in this picture? Type the number, or 0 if there are none.");
    return false;
  }

  render() {
    const sheet = this.#sheet;
    const text = String(sheet?.atb ?? "");
    if (this.#field.value !== text) this.#field.value = text;
    if (text || !sheet?.task.atb_open || sheet !== this.#drawn?.sheet) this.#field.removeAttribute("aria-invalid");
    if (sheet !== this.#drawn?.sheet) this.#field.blur();
    for (const control of document.querySelectorAll("[data-needs-count]")) control.disabled = !sheet?.task.atb_open;

    const marks = sheet?.answer.marks ?? [];
    if (marks !== this.#drawn?.marks) {
      const numbered = (point, index) =>
        pin(point, { "data-mark": index }, svg("circle", { r: 11 }), svg("text", {}, index + 1));
      this.#layer.replaceChildren(...marks.map(numbered));
    }
    this.#drawn = { sheet, marks };
  }

  get #sheet() {
    return this.#desk.page?.sheets[0];
  }

  #isOpen() {
    if (this.#sheet && !this.#sheet.task.atb_open) remark("This image's count is not yours to give.");
    return this.#sheet?.task.atb_open;
  }

  #type(digit) {
    const { answer, time } = this.#typed;
    const continues = answer === this.#sheet?.answer && performance.now() - time < DIGIT_PAUSE_MS;
    this.#set(`${continues ? (answer.atb ?? "") : ""}${digit}`);
    this.#typed = { answer: this.#sheet?.answer ?? null, time: performance.now() };
  }

  #step(change) {
    this.#set(String(Math.max(0, (this.#sheet?.atb ?? 0) + change)));
  }

  #set(digits) {
    if (this.#isOpen()) this.#desk.act(() => this.#sheet.count(digits ? Number(digits.slice(0, MOST_DIGITS)) : null));
  }
}
