// Records that outlive the page, kept in the browser for one person and one dataset.

/** Each record has a storage key of its own, so that two tabs never write over each other's. */
export class Shelf {
  #prefix;
  #overflow = new Map(); // What the browser would not store.

  constructor(scope, name) {
    this.#prefix = `blockmark/${scope}/${name}/`;
  }

  /** Whether closing the page would lose something. */
  get volatile() {
    return this.#overflow.size > 0;
  }

  get(key) {
    return this.#overflow.get(key) ?? JSON.parse(localStorage.getItem(this.#prefix + key));
  }

  put(key, record) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(record));
      this.#overflow.delete(key);
    } catch {
      this.#overflow.set(key, record);
    }
  }

  remove(key) {
    localStorage.removeItem(this.#prefix + key);
    this.#overflow.delete(key);
  }

  /** In the order of their keys. */
  all() {
    const stored = Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => key.slice(this.#prefix.length));
    const keys = new Set([...stored, ...this.#overflow.keys()]);
    return [...keys].sort().map((key) => this.get(key)).filter(Boolean);
  }

  /** Calls back with each record that another tab writes, and with null for each that it removes. */
  watch(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.#prefix)) listener(JSON.parse(newValue));
    });
  }
}
