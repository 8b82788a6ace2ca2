// Keys and buttons. A button with `data-key` does what that key does, so each command is written once.

const ALIASES = { PageUp: "[", PageDown: "]", "Ctrl+z": "u", "=": "+" };

/** "t", "Shift+t", "Ctrl+z", "?", "Enter" and so on. Caps Lock makes no difference. */
function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  // On a Cyrillic, Greek or similar layout, a letter counts as the Latin one that shares its key.
  if (/^\p{L}$/u.test(key) && !/^[a-z]$/i.test(key) && code.startsWith("Key")) key = code.slice(3);
  if (!/^[a-z]$/i.test(key)) return (ctrlKey || metaKey || altKey) && !"[]".includes(key) ? null : key;
  return altKey ? null : `${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey ? "Shift+" : ""}${key.toLowerCase()}`;
}

function belongsToElement(name, target) {
  if (target.closest("dialog:not([open])")) return false; // It keeps the focus for a frame after closing.
  if (target.closest("dialog:not([data-keys])")) return true;
  if (target.closest("button, a")) return name === "Enter" || name === " ";
  return target.matches("input") && /^(\d|Backspace|Delete|Home|End|Arrow(Left|Right))$/.test(name);
}

/** `commands()` gives the functions now in force, by the name of their key. */
export function bindCommands(commands) {
  addEventListener("keydown", (event) => {
    const name = event.key && keyName(event);
    const command = commands()[ALIASES[name] ?? name];
    if (!command || belongsToElement(name, event.target)) return;
    event.preventDefault();
    // A key held down must not confirm images that nobody has seen.
    if (!event.repeat || /^(Arrow|[-+=tfmi]$)/.test(name)) command();
  });
  addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-key]");
    if (button) commands()[button.dataset.key]?.();
  });
  // A clicked button would keep the focus, and take the next Enter for itself.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("#desk button")) event.preventDefault();
  });
}
