// A typed stand-in for EventTarget: one list of listeners for one kind of event.

/** @template {unknown[]} [Details=[]] */
export class Listeners {
  /** @type {((...details: Details) => void)[]} */
  #listeners = [];

  /** @param {(...details: Details) => void} listener */
  add(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Details} details */
  notify(...details) {
    for (const listener of this.#listeners) listener(...details);
  }
}
