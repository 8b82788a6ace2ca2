// Mouse, pen and touch on the picture, told apart as taps, drags and pinches.

const SLOP = 5; // How far a tap may wander, in screen pixels.

/**
 * Positions are [x, y] within the element. `handlers` has `tap`, `hover`, `pan(dx, dy)`, `zoom(factor, position)`
 * and `grab`, which may claim a drag by returning {move, drop, cancel}. A drag that is not claimed pans.
 */
export function watchGestures(element, handlers) {
  const pointers = new Map();
  let press = null; // The first pointer, until it has moved.
  let drag = null;

  function locate(event) {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  function pinch(from, to, other) {
    const span = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    handlers.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    handlers.zoom(span(to) / span(from), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
  }

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, locate(event));
    drag?.cancel();
    drag = null;
    press = pointers.size === 1 && event.button === 0 ? event : null;
  });

  element.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), locate(event)];
    if (!from) return handlers.hover(to);
    if (press) {
      if (Math.hypot(to[0] - from[0], to[1] - from[1]) < SLOP) return;
      drag = handlers.grab(from, press);
      press = null;
    }
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((position) => position !== to);
    if (other) pinch(from, to, other);
    else if (drag) drag.move(to, event);
    else handlers.pan(to[0] - from[0], to[1] - from[1]);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (type === "pointercancel") drag?.cancel();
      else if (press) handlers.tap(locate(press), press);
      else drag?.drop();
      press = drag = null;
    });
  }

  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a trackpad comes as small steps with Ctrl held; some mice count in lines.
      const rate = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002;
      handlers.zoom(Math.exp(-event.deltaY * rate), locate(event));
    },
    { passive: false },
  );
}
