// The list of datasets: points to those whose saves still wait in this browser, since only their pages send them.

import { Records } from "./sync/storage.js";
import { findAll } from "./view/dom.js";

for (const notice of findAll("[data-scope]", HTMLElement)) {
  notice.hidden = !new Records(notice.dataset.scope ?? "", "saves").all().length;
}
