// Records that outlive the page, kept in the browser's local storage for one person and one dataset.

/**
 * Each record has a storage key of its own, so that two tabs never write over each other's.
 * @template Stored
 */
export class Records {
  #prefix;
  /** @type {Map<string, Stored>} What the browser had no room for. */
  #overflow = new Map();

  /**
   * @param {string} scope Names the person and the dataset.
   * @param {string} name
   */
  constructor(scope, name) {
    this.#prefix = `blockmark/${scope}/${name}/`;
  }

  /** Whether closing the page would lose something. */
  get volatile() {
    return this.#overflow.size > 0;
  }

  /**
   * @param {string} key
   * @returns {Stored | null}
   */
  get(key) {
    return this.#overflow.get(key) ?? JSON.parse(localStorage.getItem(this.#prefix + key) ?? "null");
  }

  /**
   * @param {string} key
   * @param {Stored} record
   */
  put(key, record) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(record));
      this.#overflow.delete(key);
    } catch {
      this.#overflow.set(key, record);
    }
  }

  /** @param {string} key */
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
    return [...keys]
      .sort()
      .map((key) => this.get(key))
      .filter((record) => record !== null);
  }

  /**
   * Calls back with each record that another tab writes, and with null for each that it removes.
   * @param {(record: Stored | null) => void} listener
   */
  watch(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.#prefix)) listener(JSON.parse(newValue ?? "null"));
    });
  }
}
