// The gap at each step, on a scale of powers of ten.

import { find, svg } from "dom.js";
import { Plot, pen } from "plot.js";
import { on, picture } from "store.js";

const plot = new Plot(find("#gaps .plot"), 1.55, draw);
const power = (gap) => Math.log10(Math.max(gap, 1e-300));

function draw() {
  const { runs, row, tolerance } = picture, goal = power(tolerance);
  const last = Math.max(picture.steps, ...runs.map(({ steps }) => steps.at(-1)));
  const top = Math.max(Math.ceil(power(runs[0].gaps[0])) + 1, goal + 7);
  plot.frame([0, last], [goal - 2, top], ["step", "gap"], (exponent) => (exponent ? `1e${exponent}` : "1"));
  const lines = runs.map(({ steps, gaps }) => steps.map((step, place) => [step, power(gaps[place])]));
  plot.marks.replaceChildren(
    plot.line([[0, goal], [last, goal]], "exact"),
    svg("text", { x: 6, y: plot.place([0, goal])[1] + 15 }, "arrived"),
    svg("g", { class: "of-run" },
      ...lines.map((line, place) => plot.line(line, `line ${pen(place)}`)).reverse(),
      plot.dot(lines[0].at(row ?? -1), `dot ${pen(0)}`),
    ),
  );
}

on("picture", draw);
