// Calls to the REST API, with the browser's login.

/** An answer whose status is not a success. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {any} body The answer's JSON, or null.
   */
  constructor(status, body) {
    super(body?.detail ?? `The server answered ${status}.`);
    this.status = status;
    this.body = body;
  }
}

/** Read afresh for each call, since signing in again changes it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

/**
 * Rejects with an ApiError, or with a TypeError if the server is out of reach.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body] Sent as JSON.
 * @param {RequestInit} [options]
 * @returns {Promise<any>} The answer's JSON, or null.
 */
export async function call(method, url, body, { headers, ...options } = {}) {
  const response = await fetch(url, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), ...headers },
    body: JSON.stringify(body),
    ...options,
  });
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = isJson ? await response.json() : null;
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}
