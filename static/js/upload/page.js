// The upload page. Images are added as soon as they are chosen; everything else is shown first, by a dry run.

import { droppedFiles, isPicture, pickedFiles, totalSize } from "./picking.js";
import { button, counted, element, figures, findings, gallery, heading, link, notices, overlay } from "./report.js";
import { curlCommand, send, sendImages } from "./sending.js";

const byId = (id) => document.getElementById(id);
const form = byId("upload");
const { kind, example, limit, dataset } = form?.dataset ?? {};
const method = byId("method");

let files = [];
let running = null; // The AbortController of the request under way.
let isStoring = false;
let suggestedName = "";

function fields() {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
}

function choose(chosen) {
  if (isStoring) return;
  // Detectors save pictures beside their results, and there is no use in sending those.
  files = chosen.filter((file) => kind === "images" || !isPicture(file));
  byId("drop").classList.add("filled");
  byId("drop-title").textContent = files.length === 1 ? files[0].name : counted(files.length, "file");
  if (!files.length) {
    const cause = chosen.length ? "These are all images, which have a tab of their own." : "No file was found.";
    run(() => Promise.reject(new Error(cause)), { stores: false });
  } else if (kind === "images") {
    addImages();
  } else {
    preview();
  }
}

/** Run one upload at a time, behind the progress bar. */
async function run(work, { stores }) {
  running?.abort();
  const own = (running = new AbortController());
  isStoring = stores;
  setBusy(true);
  showProgress("Preparing…");
  try {
    await work(own.signal);
  } catch (error) {
    if (own === running) showFailure(error, { stores });
  }
  if (own !== running) return;
  isStoring = false;
  setBusy(false);
  if (stores) refreshStock();
}

async function post(values, signal, afterwards) {
  if (totalSize(files) > Number(limit)) throw new Error(`An upload may hold ${limit / 2 ** 30} GB. Send less.`);
  const parts = await Promise.all(files.map(async (file) => [file.name, await file.open()]));
  const onProgress = (share) => (share < 1 ? showProgress("Sending…", share) : showProgress(afterwards));
  return send(form.action, values, parts, { signal, onProgress });
}

function preview() {
  const { method: _, ...options } = fields();
  return run(
    async (signal) => {
      const { body } = await post({ ...options, dry_run: "true" }, signal, "Reading…");
      if (method) suggestName();
      const confirm = element("button", { class: "primary", id: "store" }, method ? "Submit" : "Store");
      show(heading("Check what was read", confirm), ...findings(body), gallery(body.previews));
    },
    { stores: false },
  );
}

function store() {
  const values = fields();
  return run(
    async (signal) => {
      const { status, body } = await post(values, signal, "Storing…");
      let title = "Stored";
      let next = link("Upload detections", "?kind=detections");
      if (kind === "detections") {
        title = status === 201 ? `${body.method} is submitted` : `${body.method} has these detections already`;
        next = link("See its results", `${dataset}leaderboard/${body.id}/`);
        byId("methods").append(new Option("", body.method));
      }
      // The next files will be another tool's, for which these options may be wrong.
      files = [];
      form.reset();
      if (method) explainName();
      show(heading(title, next), ...findings(body), gallery(body.previews));
      next.focus();
    },
    { stores: true },
  );
}

function addImages() {
  return run(
    async (signal) => {
      const onProgress = (share, all) => showProgress(`Adding ${counted(all, "file")}…`, share);
      const report = await sendImages(form.action, fields(), files, { signal, onProgress });
      const { added, unchanged, refused, left, failure } = report;
      const cause = signal.aborted ? "You stopped the upload." : failure?.message;
      const links = [link("See the images", `${dataset}images/`, ""), link("Upload detections", "?kind=detections")];
      const next = added + unchanged ? links : [];
      show(
        failure ? heading("Not finished") : heading(`${counted(added, "image")} added`, ...next),
        figures({ Added: added, "There already": unchanged, "Not added": refused, Unconfirmed: left || undefined }),
        failure && notices([`${cause} Choose the same files again to go on from here.`], "error"),
        notices(report.warnings, "warning"),
      );
    },
    { stores: true },
  );
}

function showFailure(error, { stores = false } = {}) {
  if (error.body?.frames) return askForFrame(error.body.frames);
  const isStopped = error.name === "AbortError";
  let problems = error.body?.problems ?? [isStopped ? "You stopped the upload." : error.message];
  if (error.status === 401) problems = ["You are signed out. Sign in again in another tab, then try again."];
  // Without an answer there is no telling whether the server had it all.
  const title = stores && !error.status ? "This may not have been stored" : "Nothing was stored";
  const again = files.length ? button("Try again", preview) : null;
  show(heading(title, again), notices(problems, "error"));
}

function askForFrame(frames) {
  const choices = Object.entries(frames).map(([frame, [first]]) => {
    const label = byId("frame").querySelector(`[value="${frame}"]`).textContent;
    const pick = button(label, () => {
      byId("frame").value = frame;
      showCurl();
      preview();
    });
    return element("figure", {}, pick, overlay(first), element("figcaption", {}, first.image));
  });
  const question =
    "Some photos are stored turned, and these files do not say which way up their coordinates are. " +
    "Choose the picture whose solid lines lie on the text.";
  show(heading("Which way is up?"), element("p", {}, question), element("div", { class: "previews" }, ...choices));
}

function show(...parts) {
  const report = byId("report");
  report.replaceChildren(...parts.filter(Boolean));
  report.hidden = false;
  byId("announcer").textContent = report.querySelector("h2").textContent;
}

function setBusy(isBusy) {
  byId("progress").hidden = !isBusy;
  byId("report").inert = isBusy;
  byId("report").ariaBusy = isBusy;
}

/** Without a share, the bar shows only that something is going on. */
function showProgress(label, share) {
  byId("progress-label").textContent = label;
  if (share === undefined) byId("bar").removeAttribute("value");
  else byId("bar").value = share;
}

async function refreshStock() {
  const page = await fetch(location.href).then((answer) => answer.text(), () => "");
  const stock = new DOMParser().parseFromString(page, "text/html").getElementById("stock");
  if (stock) byId("stock").replaceWith(stock);
}

/** The name of the folder or zip, unless the user has typed one. */
function suggestName() {
  if (method.value && method.value !== suggestedName) return;
  const [top, ...below] = files[0].name.split("/");
  method.value = suggestedName = below.length ? top : files.length === 1 ? top.replace(/\.\w+$/, "") : "";
  explainName();
  showCurl();
}

function explainName() {
  const isKnown = [...byId("methods").options].some((option) => option.value === method.value.trim());
  byId("method-help").textContent = isKnown
    ? "This replaces the method's current upload, which stays in its history."
    : "Its name on the leaderboard.";
}

function showCurl() {
  const values = { ...(method && { method: "my-detector" }), ...fields() };
  byId("curl").textContent = curlCommand(form.action, values, example);
}

function listen() {
  for (const opener of form.querySelectorAll("[data-opens]")) {
    const input = byId(opener.dataset.opens);
    opener.addEventListener("click", () => input.click());
  }
  form.addEventListener("change", ({ target }) => {
    if (target.type === "file") {
      choose(pickedFiles(target));
      target.value = ""; // Or choosing the same files again would be no change.
    } else if (kind !== "images" && target !== method && files.length && !isStoring) {
      preview();
    }
  });
  form.addEventListener("input", showCurl);
  method?.addEventListener("input", explainName);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (byId("store") && byId("progress").hidden) store();
  });
  byId("stop").addEventListener("click", () => running.abort());

  // The whole window takes a drop, since the browser would leave the page to show a file that just missed.
  for (const type of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(type, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("hovered", type === "dragover");
      if (type === "drop") choose(await droppedFiles(event.dataTransfer));
    });
  }
  window.addEventListener("beforeunload", (event) => isStoring && event.preventDefault());
}

if (form) {
  listen();
  showCurl();
}
