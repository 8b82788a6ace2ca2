// The ATB: typed, stepped, or counted by leaving a numbered mark on each text.

/** @import { Desk } from "../desk.js" */
/** @import { Commands, Point } from "../types.js" */
/** @import { Viewer } from "../view/viewer.js" */
/** @import { ImageWork } from "../work.js" */
import { dataAt, find, findAll, setAttributes, svg } from "../view/dom.js";
import { remark } from "../view/remarks.js";
import { isRepeat } from "../view/repeats.js";
import { pin } from "../view/viewer.js";

const DIGIT_PAUSE_MS = 2000; // After this long, a digit starts a new number.
const MOST_DIGITS = 4;

export class Counting {
  #desk;
  #layer;
  #field = find("#atb", HTMLInputElement);
  /** @type {ImageWork | undefined} */
  #work;
  /** @type {Point[] | undefined} */
  #drawnMarks;
  /** When the last digit was typed, and the draft that it left: any other change makes a new one. */
  #lastDigit = { time: 0, draft: /** @type {unknown} */ (null) };

  /**
   * @param {Desk} desk
   * @param {Viewer} viewer
   */
  constructor(desk, viewer) {
    this.#desk = desk;
    this.#layer = viewer.layer("marks");
    this.#field.addEventListener("focus", () => this.#field.select());
    this.#field.addEventListener("input", (event) => {
      const erases = event instanceof InputEvent && event.inputType.startsWith("delete");
      this.#set(this.#field.value.replace(/\D/g, ""), { erases });
    });
    desk.onTurn.add(() => this.#keepWhatErasingLeft());
  }

  /** @returns {Commands} */
  get commands() {
    const atb = this.#work?.atb;
    return {
      ...Object.fromEntries([..."0123456789"].map((digit) => [digit, () => this.#type(digit)])),
      Backspace: () => this.#set(String(atb ?? "").slice(0, -1), { erases: true }),
      ".": () => this.#set(String((atb ?? 0) + 1)),
      ",": () => this.#set(String(Math.max(0, (atb ?? 0) - 1))),
    };
  }

  /**
   * As the viewer's tool: a tap leaves a mark, or takes away the one that it hits.
   * @param {Point} point
   * @param {PointerEvent} event
   */
  tap([x, y], event) {
    if (!this.#work || isRepeat(event)) return;
    const hit = dataAt(event, "mark");
    const marks = hit
      ? this.#work.marks.toSpliced(Number(hit), 1)
      : this.#work.marks.concat([[Math.round(x), Math.round(y)]]);
    this.#set(String(marks.length || ""), { marks });
  }

  /** Whether the count is there. If not, asks for it. */
  demand() {
    if (!this.#work?.task.atb_open || this.#work.atb !== null) return true;
    setAttributes(this.#field, { "aria-invalid": true });
    remark("How many texts are in this picture? Type the number, or 0 if there are none.");
    return false;
  }

  /** @param {ImageWork | undefined} work */
  render(work) {
    const [isNew, isOpen, text] = [work !== this.#work, work?.task.atb_open, String(work?.atb ?? "")];
    this.#work = work;
    if (this.#field.value !== text) this.#field.value = text;
    if (text || !isOpen || isNew) this.#field.removeAttribute("aria-invalid");
    if (isNew) this.#field.blur();
    for (const control of findAll("[data-needs-count]", HTMLElement)) control.toggleAttribute("disabled", !isOpen);

    if (work?.marks === this.#drawnMarks) return;
    this.#drawnMarks = work?.marks;
    const pins = work?.marks.map((point, index) =>
      pin(point, { "data-mark": index }, svg("circle", { r: 11 }), svg("text", {}, String(index + 1))),
    );
    this.#layer.replaceChildren(...(pins ?? []));
  }

  /** @param {string} digit */
  #type(digit) {
    const { time, draft } = this.#lastDigit;
    const continues = draft === this.#work?.draft && performance.now() - time < DIGIT_PAUSE_MS;
    this.#set(`${continues ? (this.#work?.atb ?? "") : ""}${digit}`);
    this.#lastDigit = { time: performance.now(), draft: this.#work?.draft };
  }

  /**
   * A correction to a confirmed count is sent at once. Erasing is not yet one: 12 passes through 1 on its way out.
   * @param {string} digits
   * @param {{marks?: Point[], erases?: boolean}} options
   */
  #set(digits, { marks, erases } = {}) {
    const work = this.#work;
    if (!work?.task.atb_open) return remark("This image's count is not yours to give.");
    this.#desk.act(() => {
      work.count(digits ? Number(digits.slice(0, MOST_DIGITS)) : null, marks);
      if (digits && !erases) work.correctCount();
    });
  }

  /** On leaving a confirmed count half erased, the rest is the correction. Erased whole, it stays as it was. */
  #keepWhatErasingLeft() {
    const work = this.#work;
    if (work && work.confirmed.atb !== null && work.atb !== work.confirmed.atb)
      this.#desk.act(() => work.correctCount());
  }
}
