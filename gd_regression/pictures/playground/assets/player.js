// Play the run, or step through it with each update's arithmetic.

import { block, find } from "dom.js";
import { on, picture, redraw, view } from "store.js";

const [play, slider] = [find(".play"), find("#moment")];
const lastRow = () => picture.runs[0].steps.length - 1;
let playing = null, written;

function go(row) {
  view.row = row < lastRow() ? Math.max(row, 0) : null;
  return redraw();
}

function pause() {
  playing = null;
  play.setAttribute("aria-pressed", false);
}

/** The first steps are the telling ones, so it starts slowly and gathers pace. */
async function start() {
  const turn = (playing = {});
  play.setAttribute("aria-pressed", true);
  for (let row = view.row ?? 0; playing === turn; row += Math.ceil((row + 1) / 25)) {
    await Promise.all([go(row), new Promise((resolve) => setTimeout(resolve, 30 + 500 / (1 + row / 2)))]);
    if (row >= lastRow() && playing === turn) pause();
  }
}

function draw() {
  const { row, steps, update, runs: [run] } = picture, text = JSON.stringify(update.blocks);
  slider.max = lastRow();
  slider.value = view.row ?? lastRow();
  find("#counter").value = `${run.steps.at(row ?? -1).toLocaleString("en")} of ${steps.toLocaleString("en")}`;
  slider.setAttribute("aria-valuetext", `step ${find("#counter").value}`);
  find("#arithmetic .aside").hidden = row !== null;
  // The table of rows goes last, so that the sums stay in view.
  const blocks = update.blocks.toSorted((one, other) => (one.kind === "Grid") - (other.kind === "Grid"));
  if (text !== written) find("#update").replaceChildren(...blocks.map(block));
  written = text;
}

play.addEventListener("click", () => (playing ? pause() : start()));
find(".forward").addEventListener("click", () => (pause(), go(view.row === null ? 0 : view.row + 1)));
find(".back").addEventListener("click", () => (pause(), go((view.row ?? lastRow()) - 1)));
slider.addEventListener("input", () => (pause(), go(Number(slider.value))));
on("picture", draw);
on("begin", pause);
