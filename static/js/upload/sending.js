// Sending files, with progress. `fetch` cannot tell how much of a request has gone, so this is XMLHttpRequest.

import { ApiError, csrfToken } from "../api.js";
import { isPicture, isZip, totalSize, withoutJunk } from "./picking.js";
import { filesInZip } from "./unzip.js";

const BATCH_FILES = 200;
const BATCH_BYTES = 24 << 20;
const BATCHES_AT_ONCE = 2;
const RETRY_SECONDS = [1, 3, 8];
const UNREACHABLE = "The server could not be reached, or a file has changed since you chose it.";

/** `parts` are [name, Blob] pairs. Resolves to {status, body}. */
export function send(url, fields, parts, { signal, onProgress }) {
  signal.throwIfAborted();
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const [name, blob] of parts) form.append("file", blob, name);

  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => {
      const { status, response: body } = request;
      if (status < 300) resolve({ status, body });
      else reject(new ApiError(status, body));
    };
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.onabort = () => reject(signal.reason);
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.onloadend = () => signal.removeEventListener("abort", abort);
    request.send(form);
  });
}

/** Resolves to the sum of the batches' reports, with a `failure` and the files `left` if it broke off. */
export async function sendImages(url, fields, chosen, { signal, onProgress }) {
  const files = await withZipsOpened(chosen);
  const report = { added: 0, unchanged: 0, refused: 0, warnings: [], left: 0, failure: null };
  const others = files.filter((file) => !isPicture(file) && !isZip(file));
  if (others.length) {
    const names = others.slice(0, 5).map((file) => file.name).join(", ");
    report.warnings.push(`Left out, as not images: ${names}${others.length > 5 ? " and others" : ""}.`);
  }
  const wanted = files.filter((file) => isPicture(file) || isZip(file));
  const waiting = batches(wanted);
  const shares = new Map();
  report.left = wanted.length;

  function showProgress(batch, share) {
    shares.set(batch, share * batch.length);
    const sent = [...shares.values()].reduce((sum, files) => sum + files, 0);
    onProgress(sent / wanted.length, wanted.length);
  }

  async function work() {
    while (waiting.length && !report.failure) {
      const batch = waiting.shift();
      try {
        // Half of the work is the server's, after the bytes have gone.
        const watch = { signal, onProgress: (share) => showProgress(batch, share / 2) };
        await sendBatch(batch, report, (parts) => patiently(() => send(url, fields, parts, watch), signal));
        report.left -= batch.length;
        showProgress(batch, 1);
      } catch (error) {
        report.failure = error;
      }
    }
  }

  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, work));
  return report;
}

async function withZipsOpened(files) {
  const opened = files.map(async (file) => (isZip(file) ? filesInZip(await file.open()).catch(() => file) : file));
  return withoutJunk((await Promise.all(opened)).flat());
}

/** Files of one name travel together, so that the server can refuse them all if they differ. */
function batches(files) {
  const all = [];
  for (const namesakes of Map.groupBy(files, (file) => file.name.split("/").at(-1)).values()) {
    const last = all.at(-1);
    if (last && last.length < BATCH_FILES && totalSize(last) < BATCH_BYTES) last.push(...namesakes);
    else all.push(namesakes);
  }
  return all;
}

async function sendBatch(batch, report, post) {
  const parts = [];
  for (const file of batch) {
    try {
      parts.push([file.name, await file.open()]);
    } catch {
      report.refused += 1;
      report.warnings.push(`Not added: ${file.name} is damaged in its zip. Pack the zip again.`);
    }
  }
  if (!parts.length) return;
  try {
    const { body } = await post(parts);
    for (const count of ["added", "unchanged", "refused"]) report[count] += body[count];
    report.warnings.push(...body.warnings);
  } catch (error) {
    if (error.status !== 400 || !error.body) throw error;
    report.refused += parts.length;
    report.warnings.push(...error.body.problems);
  }
}

/** Adding an image twice changes nothing, so a batch can be repeated after a dropped connection or a restart. */
async function patiently(attempt, signal) {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted || error.status < 500) throw error;
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
  return attempt();
}

/** The same request for a terminal. */
export function curlCommand(url, fields, fileName) {
  const quoted = (text) => (/^[\w=.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  // After -F, curl would take @, < and ; in a value for instructions.
  const options = Object.entries(fields).map(
    ([name, value]) => `${/[@<;"]/.test(value) ? "--form-string" : "-F"} ${quoted(`${name}=${value}`)}`,
  );
  const form = [...options, `-F file=@${fileName}`].join(" ");
  return ['curl -H "Authorization: Token $TOKEN"', form, url].join(" \\\n  ");
}
