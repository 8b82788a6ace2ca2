// Decoded pictures: those on show, and as many of the next ones as memory allows.

import { RETRY_MS } from "./server.js";

export const PIXEL_BUDGET = 80e6;

export const pixels = (task) => task.width * task.height;

/** Dispatches "load" whenever a picture has arrived or failed to. */
class Pictures extends EventTarget {
  #decoder = new Worker(new URL("decoder.js", import.meta.url));
  #wanted = new Set();
  #asked = new Set();
  #failed = new Set();
  #levels = new Map();

  constructor() {
    super();
    this.#decoder.onmessage = ({ data }) => this.#receive(data);
  }

  has(task) {
    return this.#levels.has(task.url);
  }

  failed(task) {
    return this.#failed.has(task.url);
  }

  /** Decodes all of `needed` and the first of `likely`, and frees the rest. */
  keep(needed, likely) {
    let room = PIXEL_BUDGET;
    this.#wanted = new Set();
    for (const task of new Set([...needed, ...likely])) {
      room -= pixels(task);
      if (room >= 0 || needed.includes(task)) this.#wanted.add(task.url);
    }
    this.#settle();
  }

  /** Draws a picture in its own coordinates, on a context whose transform magnifies them by `scale`. */
  draw(context, task, scale) {
    const levels = this.#levels.get(task.url);
    if (!levels) return;
    const level = levels.findLast((level) => level.width >= task.width * scale) ?? levels[0];
    context.drawImage(level, 0, 0, task.width, task.height);
  }

  #settle() {
    for (const [url, levels] of this.#levels) {
      if (this.#wanted.has(url)) continue;
      for (const level of levels) level.close();
      this.#levels.delete(url);
    }
    for (const url of this.#wanted) {
      if (this.#levels.has(url) || this.#asked.has(url)) continue;
      this.#asked.add(url);
      this.#decoder.postMessage(url);
    }
  }

  #receive({ url, levels }) {
    const finish = () => {
      this.#asked.delete(url);
      this.#settle();
    };
    if (levels) {
      this.#levels.set(url, levels);
      this.#failed.delete(url);
      finish();
    } else {
      this.#failed.add(url);
      setTimeout(finish, RETRY_MS);
    }
    this.dispatchEvent(new CustomEvent("load", { detail: url }));
  }
}

export const pictures = new Pictures();
