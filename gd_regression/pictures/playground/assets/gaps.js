// The gap at each step, on a scale of powers of ten. Where there is no exact fit to be far from, the loss.

import { find, svg } from "dom.js";
import { Plot, pen } from "plot.js";
import { on, picture } from "store.js";

const plot = new Plot(find("#gaps .plot"), 1.55, draw);
const power = (gap) => Math.log10(Math.max(gap, 1e-300));

function draw() {
  const { runs, row, tolerance, exact } = picture, arrival = power(tolerance);
  const last = Math.max(picture.steps, ...runs.map(({ steps }) => steps.at(-1)));
  const first = Math.ceil(power(runs[0].heights[0]));
  const ends = exact ? [arrival - 2, Math.max(first + 1, arrival + 7)] : [first - 3, first + 1];
  plot.frame([0, last], ends, ["step", exact ? "gap" : "loss"], (exponent) => (exponent ? `1e${exponent}` : "1"));
  find("#gaps b").textContent = exact ? "Gap" : "Loss";
  find("#gaps .aside").textContent = exact ? "distance from the exact fit" : "it has no minimum";
  const lines = runs.map(({ steps, heights }) => steps.map((step, place) => [step, power(heights[place])]));
  const arrived = [plot.line([[0, arrival], [last, arrival]], "exact"), svg("text", { x: 6, y: plot.place([0, arrival])[1] + 15 }, "arrived")];
  plot.marks.replaceChildren(
    ...(exact ? arrived : []),
    svg("g", { class: "of-run" },
      ...lines.map((line, place) => plot.line(line, `line ${pen(place)}`)).reverse(),
      plot.dot(lines[0].at(row ?? -1), `dot ${pen(0)}`),
    ),
  );
}

on("picture", draw);
