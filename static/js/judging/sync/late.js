// The images on which this person's answers came too late to count, kept until they have read so.

import { settings } from "./server.js";
import { Records } from "./storage.js";

/** @type {Records<{image: number, name: string}>} */
export const lateImages = new Records(settings.scope, "late");
