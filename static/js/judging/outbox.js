// Saves on their way to the server. Each is stored in the browser first, and leaves only once the server has it.
//
// Every open tab sends the oldest save and waits for the answer, so an image's saves arrive in order. One that
// arrives twice changes nothing: the server knows a judgement by its key, and outlines by their content.

import { AFTER_PAINT_MS, RETRY_MS, obstacle, request, settings } from "./server.js";
import { Shelf } from "./shelf.js";

/** Events: "change"; "saved", with the save and the server's answer; "foreign", with another tab's new save. */
class Outbox extends EventTarget {
  /** The error that keeps saves waiting, if any. */
  error = null;

  #shelf = new Shelf(settings.scope, "saves");
  #sending = false;
  #retry;

  constructor() {
    super();
    this.#shelf.watch((save) => {
      if (save && !save.refusal) this.#emit("foreign", { save });
      this.send();
    });
    addEventListener("online", () => this.send());
    addEventListener("pagehide", () => this.#sendParting());
    addEventListener("beforeunload", (event) => this.volatile && event.preventDefault());
  }

  get volatile() {
    return this.#shelf.volatile;
  }

  /** Oldest first. A save is {key, image, name, kind, body}, with a `refusal` if the server will not take it. */
  get saves() {
    return this.#shelf.all();
  }

  /** Outlines build on the edit before them, so after a refused edit the later ones are held back. */
  get waiting() {
    const saves = this.saves;
    const stuck = new Set(saves.filter((save) => save.refusal && isDrawing(save)).map((save) => save.image));
    return saves.filter((save) => !save.refusal && !(isDrawing(save) && stuck.has(save.image)));
  }

  drawings(image) {
    return this.saves.filter((save) => isDrawing(save) && save.image === image);
  }

  /** `kind` is "judgement" or "outlines". */
  add(task, kind, body) {
    const key = this.#nextKey();
    if (kind === "judgement") body = { ...body, key, override: false };
    this.#shelf.put(key, { key, image: task.id, name: task.name, kind, body });
    this.#emit("change");
    setTimeout(() => this.send(), AFTER_PAINT_MS);
  }

  retry(save) {
    this.#shelf.put(save.key, { ...save, refusal: undefined });
    this.send();
  }

  discard(saves) {
    for (const save of saves) this.#shelf.remove(save.key);
    this.send();
  }

  async send() {
    this.#emit("change");
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    const failed = new Set(); // Images. The server may choke on one and still take the others.
    for (let save; (save = this.waiting.find(({ image }) => !failed.has(image))); ) {
      const error = await this.#deliver(save);
      if (error || !failed.size) this.error = error;
      if (error && obstacle(error) !== "server") break;
      if (error) failed.add(save.image);
      this.#emit("change");
    }
    if (!this.waiting.length) this.error = null;
    if (this.error) this.#retry = setTimeout(() => this.send(), RETRY_MS);
    this.#sending = false;
    this.#emit("change");
  }

  /** Resolves to the error if the save should be tried again. */
  async #deliver(save) {
    try {
      const answer = await put(save);
      // A proxy or a network's login page may answer 200 in the server's place.
      if (!answer) return new Error("The answer was not Blockmark's.");
      this.#shelf.remove(save.key);
      this.#emit("saved", { save, answer });
    } catch (error) {
      if (obstacle(error) !== "refused") return error;
      const refusal = { status: error.status, message: error.message };
      // If it is gone, another tab delivered it first.
      if (this.#shelf.get(save.key)) this.#shelf.put(save.key, { ...save, refusal });
    }
    return null;
  }

  /** As the page closes no answer can be awaited, so only each image's oldest save goes. All stay stored. */
  #sendParting() {
    const oldest = new Map(this.waiting.reverse().map((save) => [save.image, save]));
    for (const save of oldest.values()) put(save, { keepalive: true }).catch(() => {});
  }

  /** Keys sort in the order they were made, even if the clock is put back. */
  #nextKey() {
    const latest = parseInt(this.saves.at(-1)?.key ?? "0");
    return `${Math.max(Date.now(), latest + 1)}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

function put(save, options) {
  return request("PUT", `images/${save.image}/${save.kind}/`, save.body, options);
}

export function isDrawing(save) {
  return save.kind === "outlines";
}

export const outbox = new Outbox();
