// One action, one effect, for every form that is posted. This is a classic script, which runs before a page shows
// any button: the second click of a double click may land on the next page, on whatever has taken the first's place.

{
  const DOUBLE_CLICK_MS = 500;
  const DOUBLE_CLICK_PIXELS = 10;
  const ANSWER_MS = 10_000; // After this long, a form may be sent again. The server then repeats its first answer.
  const POSTED = "form[method=post]";
  const LAST_CLICK = "last click";

  /** @typedef {{time: number, x: number, y: number, isInForm: boolean}} Click */

  /** @param {EventTarget | null} target */
  const isFormButton = (target) =>
    target instanceof Element && target.closest(`${POSTED} :is(button, [type=submit])`) !== null;

  const csrfCookie = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1];

  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  // A key that presses a button makes a click too, so this also covers Enter twice.
  addEventListener(
    "click",
    (event) => {
      if (!event.isTrusted) return;
      /** @type {Click | null} */
      const last = JSON.parse(sessionStorage.getItem(LAST_CLICK) ?? "null");
      const click = { time: Date.now(), x: event.clientX, y: event.clientY, isInForm: isFormButton(event.target) };
      if (last && (last.isInForm || click.isInForm)) {
        const isNear = Math.hypot(click.x - last.x, click.y - last.y) <= DOUBLE_CLICK_PIXELS;
        // The system's own count of clicks follows the user's setting, which may be slower.
        if (isNear && (Math.abs(click.time - last.time) < DOUBLE_CLICK_MS || event.detail > 1)) {
          swallow(event);
          click.isInForm = true;
        }
      }
      sessionStorage.setItem(LAST_CLICK, JSON.stringify(click));
    },
    { capture: true },
  );

  addEventListener(
    "keydown",
    (event) => {
      const { key, repeat, target } = event;
      const isControl = target instanceof Element && target.matches(`${POSTED} :is(a, button, input)`);
      if (key === "Enter" && repeat && isControl) swallow(event);
    },
    { capture: true },
  );

  /** @type {{button: HTMLElement | null, until: number} | null} The form that is waiting for its answer. */
  let waiting = null;
  const cookieOfPage = csrfCookie();

  addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (event.defaultPrevented || !form.matches(POSTED)) return;
    if (waiting?.button === event.submitter && Date.now() < waiting.until) return event.preventDefault();
    waiting = { button: event.submitter, until: Date.now() + ANSWER_MS };

    // Signing in again in another tab changes the token, and should not cost what was typed here.
    const [field, cookie] = [form.elements.namedItem("csrfmiddlewaretoken"), csrfCookie()];
    if (field instanceof HTMLInputElement && cookie && cookie !== cookieOfPage) field.value = cookie;
  });

  // Whoever has typed or chosen something means the next click.
  addEventListener("input", () => {
    waiting = null;
    sessionStorage.removeItem(LAST_CLICK);
  });
  // On a long page, the reason why nothing was saved would be out of sight.
  addEventListener("DOMContentLoaded", () => {
    /** @type {HTMLElement | null} */ (document.querySelector(`${POSTED} [aria-invalid=true]`))?.focus();
  });
  addEventListener("pageshow", () => {
    waiting = null;
  });
}
