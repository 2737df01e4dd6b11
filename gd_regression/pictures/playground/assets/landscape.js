// Paths on the contours of the loss.

import { svg } from "dom.js";

const MOST_BEADS = 40, ARROW = 54, BARB = 8;

/** Frame the plot, and return the marks of the ground. */
export function ground(plot, { frames, labels, contours }) {
  plot.frame(frames.a, frames.b, labels);
  return contours.map((contour) => plot.ring(contour, "contour"));
}

/** A path as far as a row, with the rest of it faint. */
export function trail(plot, path, pen, row = path.length - 1) {
  const made = path.slice(0, row + 1);
  return [
    plot.line(path.slice(row), `line ahead ${pen}`),
    plot.line(made, `line ${pen}`),
    plot.beads(made.slice(0, MOST_BEADS), pen),
    plot.dot(made.at(-1), `dot ${pen}`),
  ];
}

export function ends(plot, start, best) {
  const cross = best ? svg("path", { class: "best", d: `M${plot.place(best)}m-9 0h18m-9-9v18` }) : "";
  return [plot.dot(start, "start", 8), cross];
}

/** The gradient, turned downhill. Only its direction is drawn: its size is in the arithmetic. */
export function gradient(plot, { from, downhill }) {
  const [u, v] = plot.place(from);
  const angle = Math.atan2((-downhill[1] * plot.height) / (plot.y[1] - plot.y[0]), (downhill[0] * plot.width) / (plot.x[1] - plot.x[0]));
  const towards = (length, turn = 0) => [length * Math.cos(angle + turn), length * Math.sin(angle + turn)];
  const tip = towards(ARROW).map((pixels, axis) => pixels + [u, v][axis]);
  return [
    svg("path", { class: "arrow", d: `M${[u, v]}L${tip}l${towards(-BARB, 0.45)}M${tip}l${towards(-BARB, -0.45)}` }),
    svg("text", { class: "tag", x: tip[0] + 8, y: tip[1] + 4 }, "−gradient"),
  ];
}
