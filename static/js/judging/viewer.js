// The picture, with zoom and pan, and the blocks drawn over it.

import { blankContext, setAttributes, svg } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { pictures } from "./pictures.js";

const MOST_SCALE = 16;

export class Viewer {
  /** Takes the pointer, in the picture's coordinates: {tap, hover, grab}, each optional. */
  tool = {};

  #element;
  #canvas;
  #scene;
  #polygons = new Map();
  #sheet = null;
  #blocks = null;
  #loaded = false;
  #size = [0, 0];
  #view = { scale: 1, x: 0, y: 0 };
  #frame = 0;

  constructor(element) {
    this.#element = element;
    this.#canvas = element.querySelector("canvas");
    this.#scene = element.querySelector(".scene");
    new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect)).observe(element);
    watchGestures(element, {
      pan: (dx, dy) => this.#look(this.#view.scale, this.#view.x + dx, this.#view.y + dy),
      zoom: (factor, position) => this.zoom(factor, position),
      tap: (position, event) => this.#sheet && this.tool.tap?.(this.#locate(position), event),
      hover: (position) => this.#sheet && this.tool.hover?.(this.#locate(position)),
      grab: (position, event) => {
        const drag = this.#sheet && this.tool.grab?.(this.#locate(position), event);
        return drag && { ...drag, move: (to, event) => drag.move(this.#locate(to), event) };
      },
    });
  }

  get scale() {
    return this.#view.scale;
  }

  layer(name) {
    return this.#scene.querySelector(`.${name}`);
  }

  render(sheet, focused) {
    const isNew = sheet !== this.#sheet;
    this.#sheet = sheet;
    if (isNew) this.fit();
    if (isNew || this.#loaded !== pictures.has(sheet.task)) this.#draw();
    if (sheet.task.blocks !== this.#blocks) {
      this.#blocks = sheet.task.blocks;
      this.#polygons = new Map(this.#blocks.map((block) => [block, svg("polygon", { points: block.points })]));
      this.layer("blocks").replaceChildren(...this.#polygons.values());
      setAttributes(this.layer("shadow"), { d: this.#blocks.map((block) => `M${block.points}Z`).join("") });
    }
    for (const [block, polygon] of this.#polygons) {
      setAttributes(polygon, { "data-verdict": sheet.shown(block), "data-suggested": !sheet.verdict(block) });
    }
    for (const ring of this.layer("focus").children) setAttributes(ring, { points: focused?.points ?? "" });
  }

  /** The blocks under a pointer. */
  blocksAt({ clientX, clientY }) {
    const hits = new Set(document.elementsFromPoint(clientX, clientY));
    return this.#blocks.filter((block) => hits.has(this.#polygons.get(block)));
  }

  fit() {
    this.#look(0, 0, 0);
  }

  zoom(factor, [px, py] = this.#size.map((side) => side / 2)) {
    const { scale, x, y } = this.#view;
    const ratio = this.#allowed(scale * factor) / scale;
    this.#look(scale * ratio, px - (px - x) * ratio, py - (py - y) * ratio);
  }

  /** Closes in on a block, or shows the whole picture again. */
  toggleZoom(block) {
    if (!block || this.#view.scale > this.#allowed(0)) return this.fit();
    const scale = Math.min(...this.#size) / (1.5 * block.rectangle[2] + 1);
    this.#centre(block, this.#allowed(Math.max(scale, 1.5 * this.#allowed(0))));
  }

  /** Pans to a block that is out of sight. */
  reveal(block) {
    const [[left, top], [right, bottom]] = [this.#locate([0, 0]), this.#locate(this.#size)];
    const inSight = ([x, y]) => x >= left && x <= right && y >= top && y <= bottom;
    if (!block.points.every(inSight)) this.#centre(block, this.#view.scale);
  }

  #centre({ rectangle: [x, y] }, scale) {
    this.#look(scale, this.#size[0] / 2 - x * scale, this.#size[1] / 2 - y * scale);
  }

  #locate([px, py]) {
    const { scale, x, y } = this.#view;
    return [(px - x) / scale, (py - y) / scale];
  }

  /** The nearest scale from the one that shows the whole picture up to the closest. */
  #allowed(scale) {
    const { width, height } = this.#sheet?.task ?? { width: 1, height: 1 };
    const whole = Math.min(this.#size[0] / width, this.#size[1] / height) || 1;
    return Math.max(whole, Math.min(scale, MOST_SCALE));
  }

  #look(scale, x, y) {
    if (!this.#sheet) return;
    scale = this.#allowed(scale);
    const place = (offset, slack) => (slack >= 0 ? slack / 2 : Math.min(0, Math.max(slack, offset)));
    const { width, height } = this.#sheet.task;
    const view = { scale, x: place(x, this.#size[0] - width * scale), y: place(y, this.#size[1] - height * scale) };
    if (Object.keys(view).every((key) => view[key] === this.#view[key])) return;
    this.#view = view;
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #resize({ width, height }) {
    const whole = this.#view.scale <= this.#allowed(0);
    this.#size = [width, height];
    if (!this.#sheet) return;
    this.#look(whole ? 0 : this.#view.scale, this.#view.x, this.#view.y);
    this.#draw();
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { scale, x, y } = this.#view;
    const context = blankContext(this.#canvas, ...this.#size);
    context.transform(scale, 0, 0, scale, x, y);
    pictures.draw(context, this.#sheet.task, scale * devicePixelRatio);
    this.#loaded = pictures.has(this.#sheet.task);
    setAttributes(this.#scene, { transform: `matrix(${scale} 0 0 ${scale} ${x} ${y})` });
    // Pins keep their size on screen.
    for (const layer of this.#scene.querySelectorAll(".pins")) layer.style.setProperty("--unit", 1 / scale);
  }
}

/** Something of a fixed size on screen, at a point of the picture. It belongs in a layer of class "pins". */
export function pin([x, y], attributes, ...children) {
  return svg("g", { transform: `translate(${x} ${y})`, ...attributes }, svg("g", { class: "pin" }, ...children));
}
