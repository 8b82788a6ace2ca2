// The list of datasets: points to those whose saves still wait in this browser, since only their pages send them.

import { Shelf } from "./shelf.js";

for (const notice of document.querySelectorAll("[data-scope]")) {
  notice.hidden = !new Shelf(notice.dataset.scope, "saves").all().length;
}
