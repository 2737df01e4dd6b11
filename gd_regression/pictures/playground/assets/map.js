// The map of the loss, on which the start is chosen.

import { find, svg } from "dom.js";
import { listen } from "gestures.js";
import { ends, gradient, ground, trail } from "landscape.js";
import { ARROW_KEYS, Plot, pen } from "plot.js";
import { menus, on, picture, setOptions, state } from "store.js";

const element = find("#map .plot");
const plot = new Plot(element, menus.shape, draw);
const marks = svg("g", { class: "of-run", "pointer-events": "none" });
plot.marks.append(marks);

const start = () => picture.runs[0].path[0];

function draw() {
  const { landscape, row, update, runs: [run, ...pinned] } = picture;
  marks.replaceChildren(
    ...ground(plot, landscape),
    ...pinned.flatMap(({ path }, place) => trail(plot, path, pen(place + 1))),
    ...trail(plot, run.path, pen(0), row ?? undefined),
    ...ends(plot, start(), landscape.best),
    ...(update.arrows ? gradient(plot, update.arrows) : []),
  );
  find("#stretched").textContent = landscape.stretched ? "the axes differ in scale" : "";
}

/** The map shows the parameters as they are trained, but a start is given in the data's units. */
function startAt([a, b]) {
  setOptions({ start: picture.landscape.toRaw.map(([ofA, ofB]) => Number((ofA * a + ofB * b).toPrecision(10))) });
}

listen(plot, { handles: () => [start()], drag: (_, at) => startAt(at), click: startAt });
element.addEventListener("keydown", (event) => {
  if (!(event.key in ARROW_KEYS) || state.challenge) return;
  event.preventDefault();
  const pixels = event.shiftKey ? 40 : 10;
  startAt(plot.value(plot.place(start()).map((at, axis) => at + pixels * ARROW_KEYS[event.key][axis])));
});
on("picture", draw);
