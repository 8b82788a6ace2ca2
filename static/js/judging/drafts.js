// What has been marked on an image but not yet confirmed, kept through a reload.

import { settings } from "./server.js";
import { Shelf } from "./shelf.js";

const LIFE_MS = 30 * 24 * 3600 * 1000;

const shelf = new Shelf(settings.scope, "drafts");

export const readDraft = (image) => shelf.get(image)?.answer;
export const writeDraft = (image, answer) => shelf.put(image, { image, answer, time: Date.now() });
export const forgetDraft = (image) => shelf.remove(image);

for (const { image, time } of shelf.all()) {
  if (Date.now() - time > LIFE_MS) forgetDraft(image);
}
