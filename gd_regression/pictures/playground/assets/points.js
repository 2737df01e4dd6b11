// The plot of the points and the fit. Points are added, dragged and removed here.

import { find, svg } from "dom.js";
import { listen } from "gestures.js";
import { ARROW_KEYS, Plot, pen } from "plot.js";
import { change, menus, on, picture, showNotes, state } from "store.js";

const element = find("#data .plot");
const plot = new Plot(element, menus.shape, () => (drawFits(), drawPoints()));
const [fits, dots] = [svg("g", { class: "of-run" }), svg("g")];
plot.marks.append(fits, dots);
let chosen = -1;

const points = () => state.x.map((x, place) => [x, state.y[place]]);

function drawFits() {
  const { frames, fit, exact, pinnedCurves } = picture;
  plot.frame(frames.x, frames.y, state.names);
  fits.replaceChildren(
    ...pinnedCurves.map((curve, place) => plot.line(curve, `line ${pen(place + 1)}`)),
    plot.line(fit.curve, `line bold ${pen(0)}`),
    exact ? plot.line(exact.curve, "exact") : "",
  );
  find("#fit").textContent = find("#fit").title = fit.equation;
  find("#exact").textContent = find("#exact").title = exact?.equation ?? "none: the classes separate";
}

function drawPoints() {
  if (chosen >= state.x.length || state.challenge) chosen = -1;
  find("#remove").hidden = chosen < 0;
  // The circles are kept and moved, since a touch ends if the element under it goes away.
  while (dots.children.length > state.x.length) dots.lastChild.remove();
  while (dots.children.length < state.x.length) dots.append(svg("circle"));
  points().forEach((point, place) => {
    const [cx, cy] = plot.place(point), style = place === chosen ? "point chosen" : "point";
    const attributes = { cx, cy, r: state.x.length > 100 ? 3 : state.x.length > 20 ? 4.5 : 6, class: style };
    for (const [name, value] of Object.entries(attributes)) dots.children[place].setAttribute(name, value);
  });
}

function choose(place) {
  chosen = place;
  drawPoints();
}

/** Under logistic loss a point belongs to one class or the other. */
function put(place, [x, y], replaced = 1) {
  const inClasses = state.options.loss?.name === "logistic";
  chosen = place;
  change({ x: state.x.toSpliced(place, replaced, x), y: state.y.toSpliced(place, replaced, inClasses ? Number(plot.place([x, y])[1] < plot.height / 2) : y) });
}

function add(point) {
  if (state.x.length < menus.maxPoints) put(state.x.length, point, 0);
  else showNotes([`The limit is ${menus.maxPoints} points. Remove one first.`]);
}

function remove() {
  const place = chosen;
  chosen = -1;
  if (place >= 0) change({ x: state.x.toSpliced(place, 1), y: state.y.toSpliced(place, 1) });
}

function nudge([across, down], pixels) {
  const [x, y] = points()[chosen], [u, v] = plot.place([x, y]);
  const rise = state.options.loss?.name === "logistic" ? plot.height : pixels;
  const moved = plot.value([u + pixels * across, v + rise * down]);
  put(chosen, [across ? moved[0] : x, down ? moved[1] : y]);
}

listen(plot, { handles: points, grab: choose, drag: put, click: add });
find("#remove").addEventListener("click", () => (remove(), element.focus({ preventScroll: true })));
element.addEventListener("keydown", (event) => {
  const { key, shiftKey } = event, count = state.x.length;
  if (state.challenge || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && count) {
    const order = [...state.x.keys()].sort((one, other) => state.x[one] - state.x[other]);
    choose(order.at((order.indexOf(chosen) + (shiftKey ? -1 : 1)) % count));
  } else if (key in ARROW_KEYS && chosen >= 0) nudge(ARROW_KEYS[key], shiftKey ? 30 : 6);
  else if (key === "+" || key === "Insert") add(plot.value([plot.width / 2, plot.height / 2]));
  else if (key === "Delete" || key === "Backspace") remove();
  else if (key === "Escape") choose(-1);
  else return;
  event.preventDefault();
});

on("picture", () => (drawFits(), drawPoints()));
on("state", drawPoints);
on("begin", () => (chosen = -1));
