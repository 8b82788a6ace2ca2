// Drawing and adjusting an image's outlines.

import { byId, setAttributes, setText, svg } from "./dom.js";
import * as figures from "./figures.js";
import { remark } from "./status.js";
import { pin } from "./viewer.js";

const HINTS = {
  adjust: "Click an outline, then drag it, a corner or the round handle.",
  box: "Drag from corner to corner.",
  rotated: "Drag along one edge of the text, then click on the opposite edge.",
  polygon: "Click each corner, then the first again or Enter.",
};
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_AREA = 4;
const HANDLE_GAP = 24; // In screen pixels, like the reach.
const CLOSING_REACH = 10;

export class Outlining {
  #desk;
  #viewer;
  #sheet = null;
  #mode = null; // A key of HINTS while outlining.
  #selected = null; // The index of an outline.
  #corners = []; // Of the figure being drawn.
  #preview = null; // Points that follow the pointer.
  #drawn = null;

  constructor(desk, viewer) {
    this.#desk = desk;
    this.#viewer = viewer;
  }

  /** The keys that apply while outlining, ahead of all others. */
  get commands() {
    const commands = {
      n: () => this.#select(this.#shapes.length ? ((this.#selected ?? -1) + 1) % this.#shapes.length : null),
      d: () => this.#desk.act(() => this.#sheet.draw({ complete: !this.#sheet.outlines.complete })),
    };
    if (this.#shape) {
      commands.x = () => this.#replace({ ...this.#shape, ignore: !this.#shape.ignore });
      commands.Delete = commands.Backspace = () => this.#replace(null);
      for (const [key, offset] of Object.entries(NUDGES)) {
        commands[key] = () => this.#reshape(figures.shifted(this.#shape.points, offset));
      }
    }
    if (this.#corners.length) {
      commands.Enter = () => this.#add(this.#corners);
      commands.Escape = () => this.#select(null);
    }
    return commands;
  }

  /** Starts outlining in a mode, or stops with null. */
  use(mode) {
    this.#mode = mode;
    this.#select(mode && this.#selected);
  }

  /** Confirms a TDB, and gives the image an outline of the same shape. */
  adopt({ sheet, block }) {
    if (sheet.shown(block) !== "TDB") return remark("Only a TDB can become an outline.");
    // K lies beside I, and a slip of the finger must not change the truth of every score.
    if (sheet.outlines.complete && !this.#mode) return remark("The outlines are complete. Press O to change them.");
    const known = this.#shapes.some((shape) => String(shape.points) === String(block.points));
    this.#desk.act(() => {
      sheet.mark(block, "TDB");
      if (!known) sheet.draw({ shapes: [...this.#shapes, { points: block.points }] });
    });
    this.#desk.moveFocus(this.#desk.focus + 1);
  }

  tap(point, { target }) {
    const [first, second] = this.#corners;
    if (this.#mode === "rotated" && second) return this.#add(figures.rotatedBox(first, second, point));
    if (this.#mode === "polygon" || (this.#mode === "rotated" && first)) {
      const near = (corner) => corner && figures.distance(corner, point) * this.#viewer.scale < CLOSING_REACH;
      const closes = this.#corners.length > 2 && (near(first) || near(this.#corners.at(-1)));
      return closes ? this.#add(this.#corners) : this.#sketch([...this.#corners, point]);
    }
    const index = target.dataset.outline;
    if (!target.closest("[data-handle]")) this.#select(index ? Number(index) : null);
  }

  hover(point) {
    const [first, second] = this.#corners;
    if (!first) return;
    this.#show(this.#mode === "rotated" ? figures.rotatedBox(first, second, point) : [...this.#corners, point]);
  }

  grab(start, { target }) {
    const handle = target.closest("[data-handle]")?.dataset.handle;
    if (this.#mode === "adjust" && target.dataset.outline) this.#select(Number(target.dataset.outline));
    if (handle || (this.#mode === "adjust" && target.dataset.outline)) {
      return this.#drag(this.#adjustment(handle, start), (points) => this.#reshape(points));
    }
    if (this.#corners.length || !["box", "rotated"].includes(this.#mode)) return null;
    this.#select(null);
    return this.#mode === "box"
      ? this.#drag((point) => figures.box(start, point), (points) => this.#add(points))
      : this.#drag((point) => [start, point], (points) => this.#sketch(points));
  }

  render() {
    const sheet = this.#desk.page?.sheets[0];
    if (sheet !== this.#sheet) [this.#sheet, this.#selected, this.#corners, this.#preview] = [sheet, null, [], null];
    if (this.#drawn !== sheet?.outlines) {
      this.#drawn = sheet?.outlines;
      const polygon = ({ points, ignore }, index) =>
        svg("polygon", { points, "data-outline": index, "data-ignored": Boolean(ignore) });
      this.#viewer.layer("outlines").replaceChildren(...this.#shapes.map(polygon));
    }
    this.#show(this.#preview);
    byId("outline-tools").hidden = !this.#mode;
    if (!this.#mode) return;
    setText(byId("outline-hint"), HINTS[this.#mode]);
    for (const button of document.querySelectorAll("[data-mode]")) {
      setAttributes(button, { "aria-pressed": button.dataset.mode === this.#mode });
    }
    setAttributes(byId("complete"), { "aria-pressed": Boolean(sheet?.outlines?.complete) });
    setAttributes(byId("ignore"), { "aria-pressed": Boolean(this.#shape?.ignore) });
    byId("ignore").disabled = byId("delete").disabled = !this.#shape;
  }

  get #shapes() {
    return this.#sheet?.outlines?.shapes ?? [];
  }

  get #shape() {
    return this.#shapes[this.#selected];
  }

  /** What dragging a handle, or the outline itself, does to its points. */
  #adjustment(handle, start) {
    const { points } = this.#shape;
    if (!handle) return (point) => figures.shifted(points, figures.between(start, point));
    if (handle === "turn") return (point) => figures.turned(points, start, point);
    const corner = Number(handle);
    return (point, { shiftKey }) =>
      figures.isRectangle(points) && !shiftKey ? figures.resized(points, corner, point) : points.with(corner, point);
  }

  #drag(follow, finish) {
    return {
      move: (point, event) => this.#show(follow(point, event)),
      drop: () => this.#preview && finish(this.#preview),
      cancel: () => this.#show(null),
    };
  }

  #select(index) {
    [this.#selected, this.#corners, this.#preview] = [index, [], null];
    this.render();
  }

  #sketch(corners) {
    [this.#selected, this.#corners] = [null, corners];
    this.#show(corners);
  }

  #add(points) {
    this.#selected = this.#shapes.length;
    this.#reshape(points);
  }

  #reshape(points) {
    if (figures.area(points) >= LEAST_AREA) return this.#replace({ ...this.#shape, points: figures.rounded(points) });
    remark("That outline would enclose nothing.");
    this.#select(this.#shape ? this.#selected : null);
  }

  /** Puts a shape in the selected place, or with null empties it. */
  #replace(shape) {
    const shapes = this.#shapes.toSpliced(this.#selected, 1, ...(shape ? [shape] : []));
    [this.#selected, this.#corners, this.#preview] = [shape && this.#selected, [], null];
    this.#desk.act(() => this.#sheet.draw({ shapes }));
  }

  /** Draws the figure in hand: the preview, or else the selected outline with its handles. */
  #show(preview) {
    this.#preview = preview;
    const points = preview ?? this.#shape?.points ?? [];
    setAttributes(this.#viewer.layer("sketch"), { points });
    const square = () => svg("rect", { x: -5, y: -5, width: 10, height: 10 });
    const handles = points.map((point, index) => pin(point, preview ? {} : { "data-handle": index }, square()));
    if (!preview && points.length) {
      const place = figures.beyondFirstSide(points, HANDLE_GAP / this.#viewer.scale);
      handles.push(pin(place, { "data-handle": "turn" }, svg("circle", { r: 6 })));
    }
    this.#viewer.layer("handles").replaceChildren(...handles);
  }
}
