// What the page says: what is left, whether work is saved, what the server refused, and passing remarks.

import { byId, fromTemplate, plural, setAttributes, setText } from "./dom.js";
import { isDrawing, outbox } from "./outbox.js";
import { obstacle } from "./server.js";

const REMARK_MS = 5000;

let remarkTimer;
let refusalsShown = "";

export function remark(text) {
  setText(byId("remark"), text);
  clearTimeout(remarkTimer);
  if (text) remarkTimer = setTimeout(remark, REMARK_MS, "");
}

export function explain(error) {
  return obstacle(error) === "unreachable" ? "The server cannot be reached." : error.message;
}

/** How many images are left and, with no page on show, why there is none. */
export function showQueue(supply, vacant) {
  setText(byId("left"), supply.queue ? `${plural(supply.left, "image")} left` : "");
  byId("loading").hidden = !vacant || supply.exhausted;
  byId("end").hidden = !vacant || !supply.exhausted;
  for (const line of byId("end").querySelectorAll("[data-figure]")) {
    const count = supply.queue?.[line.dataset.figure] ?? 0;
    line.hidden = !count;
    setText(line.querySelector("strong"), plural(count, "image"));
  }
}

function saveState(drafted) {
  const waiting = outbox.waiting.length;
  if (outbox.error) {
    const where = outbox.volatile ? "keep this page open" : "kept in this browser";
    return ["waiting", `${plural(waiting, "save")} waiting, ${where}`];
  }
  if (waiting) return ["saving", "Saving…"];
  if (outbox.saves.length) return ["refused", "Some work is not saved"];
  return drafted ? ["draft", "Marks kept here until you confirm"] : ["saved", "All saved"];
}

/** `supplyError` is why no more images can be had, if so. */
export function showStatus(drafted, supplyError) {
  const [state, text] = saveState(drafted);
  setAttributes(byId("saved"), { "data-state": state });
  setText(byId("saved"), text);

  const error = outbox.error ?? supplyError;
  const locked = Boolean(error) && obstacle(error) === "login";
  byId("obstacle").hidden = !error;
  byId("sign-in").hidden = !locked;
  if (!error) return;
  const cause = error.status === 401 ? "Your login has expired." : explain(error);
  setText(byId("obstacle-text"), `${cause} Your work is kept, and is sent as soon as it can be.`);
  byId("sign-in").search = new URLSearchParams({ next: location.pathname + location.search });
}

/** Lists the refused saves. `choose(save, choice)` is called with the `data-choice` of the button pressed. */
export function showRefusals(choose) {
  const refused = outbox.saves.filter((save) => save.refusal);
  const keys = refused.map((save) => save.key).join();
  if (keys === refusalsShown) return;
  refusalsShown = keys;
  const notices = refused.map((save) => {
    const notice = fromTemplate(isDrawing(save) && save.refusal.status === 409 ? "conflict" : "refusal");
    Object.assign(notice.querySelector("a"), { textContent: save.name, search: `image=${save.image}` });
    notice.querySelector(".reason")?.append(save.refusal.message);
    notice.addEventListener("click", ({ target }) => target.dataset.choice && choose(save, target.dataset.choice));
    return notice;
  });
  byId("refusals").replaceChildren(...notices);
}
