// The Images page: choosing some images, a range of them with Shift, a whole page, or all that match.

const form = document.getElementById("actions");
if (form instanceof HTMLFormElement) watchChoice(form);

/** @param {HTMLFormElement} form */
function watchChoice(form) {
  /** @type {HTMLInputElement[]} */
  const ticks = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(".tick input"))];
  const all = /** @type {HTMLInputElement} */ (form.elements.namedItem("matching"));
  /** @type {HTMLInputElement | null} Only managers have it. */
  const tag = form.querySelector("[name=name]");
  /** @type {HTMLInputElement | null} There is none if all fit on one page. */
  const page = form.querySelector("#whole-page");
  let last = -1;

  function show() {
    const ticked = ticks.filter((tick) => tick.checked).length;
    const count = all.checked ? Number(all.dataset.count) : ticked;
    if (page) page.checked = ticked === ticks.length;
    /** @type {HTMLElement} */ (form.querySelector("#chosen")).textContent = `${count.toLocaleString("en")} chosen`;
    /** @type {HTMLFieldSetElement} */ (form.querySelector("fieldset")).disabled = !count;
  }

  for (const [place, tick] of ticks.entries()) {
    tick.addEventListener("click", (event) => {
      const from = event.shiftKey && last >= 0 ? last : place;
      for (const each of ticks.slice(Math.min(from, place), Math.max(from, place) + 1)) each.checked = tick.checked;
      last = place;
      all.checked = false;
      show();
    });
  }
  for (const box of [all, page]) {
    box?.addEventListener("change", () => {
      for (const tick of ticks) tick.checked = box.checked;
      all.checked = box === all && box.checked;
      show();
    });
  }
  // The browser then asks for a missing name, and the ticks are not lost.
  for (const button of form.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      if (tag) tag.required = button.value.endsWith("tag");
    });
  }
  addEventListener("pageshow", show);
  show();
}
