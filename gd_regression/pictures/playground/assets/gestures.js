// Clicks and drags on a plot, by mouse or by finger. A finger that grabs nothing is left to scroll the page.

import { hold, state } from "store.js";

const REACH = { mouse: 10, finger: 22 }; // pixels

/** `handles()` lists what can be dragged, in the axes' units. The others are told which, and where. */
export function listen(plot, { handles, grab = () => {}, drag, click }) {
  const { element } = plot;
  let dragged = -1, offset;

  function nearest(at, reach) {
    const distances = handles().map((handle) => {
      const [u, v] = plot.place(handle);
      return Math.hypot(u - at[0], v - at[1]);
    });
    const least = Math.min(...distances);
    return least <= reach && !state.challenge ? distances.indexOf(least) : -1;
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    const at = plot.pointer(event);
    dragged = nearest(at, event.pointerType === "mouse" ? REACH.mouse : REACH.finger);
    if (dragged < 0) return;
    offset = plot.place(handles()[dragged]).map((pixel, axis) => pixel - at[axis]);
    element.setPointerCapture(event.pointerId);
    hold(true);
    grab(dragged);
  });
  element.addEventListener("touchstart", (event) => dragged >= 0 && event.preventDefault(), { passive: false });
  element.addEventListener("pointermove", (event) => {
    if (!element.hasPointerCapture(event.pointerId) || dragged < 0) return;
    drag(dragged, plot.value(plot.pointer(event).map((pixel, axis) => pixel + offset[axis])));
  });
  element.addEventListener("lostpointercapture", () => dragged >= 0 && hold(false));
  element.addEventListener("click", (event) => {
    const at = plot.pointer(event);
    if (dragged < 0 && plot.holds(at) && !state.challenge) click(plot.value(at));
  });
}
