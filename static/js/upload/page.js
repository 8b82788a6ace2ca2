// The upload page. Images are added as soon as they are chosen; everything else is shown first, by a dry run.

/** @import { Chosen, Fields, Part, Question, Report, Watch } from "./types.d.ts" */

import { ApiError } from "../api.js";
import { byId, clearOptions, fields, form, options, setOption, settings, startAfresh, suggestName } from "./form.js";
import { sendImages, withZipsOpened } from "./images.js";
import { droppedFiles, isPicture, pickedFiles, totalSize } from "./picking.js";
import { button, counted, element, figures, filled, findings, heading, link, notices, question } from "./report.js";
import { send } from "./sending.js";

const { kind, limit, dataset } = settings;
const STOPPED = "You stopped the upload.";

/** @type {Chosen[]} */
let files = [];
/** @type {AbortController | null} Stops the request under way. */
let running = null;
let isStoring = false;

/** @param {Chosen[]} chosen */
function choose(chosen) {
  if (isStoring) return;
  if (files.length && kind !== "images") clearOptions();
  // Detectors save pictures beside their results, and there is no use in sending those.
  files = chosen.filter((file) => kind === "images" || !isPicture(file));
  byId("drop").classList.add("filled");
  byId("drop-title").textContent = files.length === 1 ? files[0].path : counted(files.length, "file");
  if (!files.length) {
    const cause = chosen.length ? "These are all images, which have a tab of their own." : "No file was found.";
    run(() => Promise.reject(new Error(cause)), { stores: false });
  } else if (kind === "images") {
    run(addImages, { stores: true });
  } else {
    preview();
  }
}

/**
 * Runs one upload at a time, behind the progress bar.
 * @param {(signal: AbortSignal) => Promise<void>} work
 * @param {{stores: boolean}} effect
 */
async function run(work, { stores }) {
  running?.abort();
  const own = new AbortController();
  running = own;
  isStoring = stores;
  setBusy(true);
  showProgress("Preparing…");
  try {
    await work(own.signal);
  } catch (error) {
    if (own === running) showFailure(/** @type {Error} */ (error));
  }
  if (own !== running) return;
  isStoring = false;
  setBusy(false);
  if (stores) refreshTotals();
}

/**
 * @param {Fields} values
 * @param {AbortSignal} signal
 * @param {string} afterwards What the server does once it has the files.
 * @returns {Promise<{status: number, body: Report}>}
 */
async function post(values, signal, afterwards) {
  if (totalSize(files) > Number(limit)) throw new Error(`An upload may hold ${Number(limit) / 2 ** 30} GB. Send less.`);
  const parts = await Promise.all(files.map(async (file) => /** @type {Part} */ ([file.path, await file.open()])));
  /** @type {Watch["onProgress"]} */
  const onProgress = (share) => (share < 1 ? showProgress("Sending…", share) : showProgress(afterwards));
  return send(form.action, values, parts, { signal, onProgress, onWait });
}

function preview() {
  run(
    async (signal) => {
      const { body } = await post({ ...options(), dry_run: "true" }, signal, "Reading…");
      suggestName(files);
      const confirm = element("button", { class: "primary", id: "store" }, kind === "detections" ? "Submit" : "Store");
      show(heading("Check what was read", confirm), ...findings(body));
    },
    { stores: false },
  );
}

/** @param {AbortSignal} signal */
async function store(signal) {
  const { status, body } = await post(fields(), signal, "Storing…");
  let title = "Stored";
  let next = link("Upload detections", "?kind=detections");
  if (kind === "detections") {
    title = status === 201 ? `${body.method} is submitted` : `${body.method} has these detections already`;
    next = link("See its results", `${dataset}leaderboard/${body.id}/`);
  }
  files = [];
  startAfresh(body.method);
  show(heading(title, next), ...findings(body));
  setBusy(false); // Or the link could not take the focus.
  next.focus();
}

/** @param {AbortSignal} signal */
async function addImages(signal) {
  const opened = await withZipsOpened(files);
  /** @type {Watch["onProgress"]} */
  const onProgress = (share) => showProgress(`Adding ${counted(opened.length, "file")}…`, share);
  const report = await sendImages(form.action, options(), opened, { signal, onProgress, onWait });
  const { added, unchanged, refused, left, failure } = report;
  const links = [link("See the images", `${dataset}images/`, ""), link("Upload detections", "?kind=detections")];
  show(
    failure
      ? heading("Not finished")
      : heading(`${counted(added, "image")} added`, ...(added + unchanged ? links : [])),
    figures({ Added: added, "There already": unchanged, "Not added": refused, Unconfirmed: left || undefined }),
    failure && notices([...causesOf(failure), "Choose the same files again to go on from here."], "error"),
    notices(report.warnings, "warning"),
  );
}

/** @param {Error} error */
function showFailure(error) {
  if (error instanceof ApiError && error.body?.option) return ask(error.body);
  // Without an answer there is no telling whether the server had it all.
  const title = isStoring && !(error instanceof ApiError) ? "This may not have been stored" : "Nothing was stored";
  show(heading(title, files.length ? button("Try again", preview) : null), notices(causesOf(error), "error"));
}

/**
 * @param {Error} error
 * @returns {string[]}
 */
function causesOf(error) {
  if (!(error instanceof ApiError)) return [error.name === "AbortError" ? STOPPED : error.message];
  if (error.status === 401) return ["You are signed out. Sign in again in another tab, then try again."];
  return error.body?.problems ?? [error.message];
}

/** @param {Question} asked */
function ask(asked) {
  show(
    ...question(asked, (value) => {
      setOption(asked.option, value);
      preview();
    }),
  );
}

/** @param {(Node | null | undefined)[]} parts */
function show(...parts) {
  const report = filled(byId("report"), {}, parts);
  report.hidden = false;
  byId("announcer").textContent = report.querySelector("h2")?.textContent ?? "";
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  byId("progress").hidden = !isBusy;
  byId("report").inert = isBusy;
  byId("report").ariaBusy = String(isBusy);
}

/**
 * @param {string} label
 * @param {number} [share] Without it, the bar shows only that something is going on.
 */
function showProgress(label, share) {
  byId("progress-label").textContent = label;
  if (share === undefined) byId("bar").removeAttribute("value");
  else byId("bar").setAttribute("value", String(share));
}

/** @type {Watch["onWait"]} */
function onWait(cause, seconds) {
  showProgress(`Waiting to send again in ${seconds} s. ${cause}`);
  if (byId("announcer").textContent !== cause) byId("announcer").textContent = cause;
}

/** The sentence that says how many images the dataset has. */
async function refreshTotals() {
  const page = await fetch(location.href).then(
    (answer) => answer.text(),
    () => "",
  );
  const totals = new DOMParser().parseFromString(page, "text/html").getElementById("totals");
  if (totals) byId("totals").replaceWith(totals);
}

for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[type=file]"))) {
  form.querySelector(`[data-opens=${input.id}]`)?.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    choose(pickedFiles(input));
    input.value = ""; // Or choosing the same files again would be no change.
  });
}
for (const option of form.querySelectorAll(".option")) {
  option.addEventListener("change", () => kind !== "images" && files.length && !isStoring && preview());
}
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.querySelector("#store") && byId("progress").hidden) run(store, { stores: true });
});
byId("stop").addEventListener("click", () => running?.abort());

// The whole window takes a drop, since the browser would leave the page to show a file that just missed.
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("hovered", type === "dragover");
    if (type === "drop") choose(await droppedFiles(event.dataTransfer));
  });
}
addEventListener("beforeunload", (event) => isStoring && event.preventDefault());
