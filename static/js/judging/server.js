// Who is judging which dataset, and calls to that dataset's API.

import { call } from "../api.js";

export const RETRY_MS = 2000;
export const AFTER_PAINT_MS = 50; // Calls wait this long after a key, so that the next image is painted first.
const PATIENCE_MS = 30_000;

export const settings = document.getElementById("desk").dataset;

/** The header makes the server refuse the call if somebody else has signed in since this page was opened. */
export function request(method, path, body, options = {}) {
  return call(method, settings.api + path, body, {
    headers: { "X-Blockmark-User": settings.user },
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  });
}

/** Why a call failed: "login", "unreachable" and "server" may pass, while "refused" is final. */
export function obstacle(error) {
  if (!error.status) return "unreachable";
  if ([401, 403].includes(error.status) || error.body?.code === "other_user") return "login";
  return error.status >= 500 || [408, 429].includes(error.status) ? "server" : "refused";
}
