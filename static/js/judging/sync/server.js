// Who is judging which dataset, and calls to that dataset's API.

import { ApiError, call } from "../../api.js";

export const RETRY_MS = 2000;
export const AFTER_PAINT_MS = 50; // Calls wait this long after a key, so that the next image is painted first.
const TIMEOUT_MS = 30_000;

/** The root of the dataset's API, the person's id, and the name under which the browser keeps their work. */
export const settings = /** @type {{api: string, user: string, scope: string}} */ (
  document.getElementById("desk")?.dataset
);

/** No answer came, or one that is not Blockmark's. */
class Unreachable extends Error {
  /** @param {ErrorOptions} [options] */
  constructor(options) {
    super("The server cannot be reached.", options);
  }
}

/**
 * Rejects with an ApiError or with Unreachable.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {RequestInit} [options]
 */
export async function request(method, path, body, options) {
  try {
    const answer = await call(method, settings.api + path, body, {
      // With this, the server refuses the call if somebody else has signed in since the page was opened.
      headers: { "X-Blockmark-User": settings.user },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...options,
    });
    // A proxy or a network's login page may answer 200 in the server's place.
    if (answer || method === "DELETE") return answer;
  } catch (cause) {
    throw cause instanceof ApiError ? cause : new Unreachable({ cause });
  }
  throw new Unreachable();
}

/**
 * Why a call failed. Only "refused" is final: the others may pass.
 * @param {unknown} error
 */
export function obstacle(error) {
  if (!(error instanceof ApiError)) return "unreachable";
  if ([401, 403].includes(error.status) || error.body?.code === "other_user") return "login";
  return error.status >= 500 || [408, 429].includes(error.status) ? "server" : "refused";
}

/**
 * Whether a call failed with this error. Any other is a fault in these scripts, and must not pass for an outage.
 * @param {unknown} error
 * @returns {error is ApiError | Unreachable}
 */
export function isFailedCall(error) {
  return error instanceof ApiError || error instanceof Unreachable;
}
