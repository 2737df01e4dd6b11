// The learning rate: a slider on a log scale with this problem's landmarks, a field, and the named rates.

import { fill, find, html } from "dom.js";
import { drawer } from "python.js";
import { change, complain, hold, on, picture, setOptions, state } from "store.js";

const [slider, field] = [find("#slider"), find("#lr")];
const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };
const KEY_FACTOR = 1.03;

const ends = () => picture.frames.rate;
const along = (rate) => Math.log(rate / ends()[0]) / Math.log(ends()[1] / ends()[0]);
const setRate = (rate) => setOptions({ lr: Number(rate.toPrecision(3)) });
let landmarks = {};

function draw() {
  const { lr } = state.options;
  fill(field, lr);
  slider.value = along(lr);
  slider.setAttribute("aria-valuetext", lr);
  const shown = Object.entries(landmarks).filter(([, { rate }]) => along(rate) >= 0 && along(rate) <= 1);
  const label = ([name, { rate, text }]) => html("span", { class: "landmark", style: `--at: ${along(rate)}` }, `${name} ${text}`);
  find("#landmarks").replaceChildren(...shown.map(label));
  find("#landmarks").classList.toggle("early", shown.some(([, { rate }]) => along(rate) < 0.45));
}

/** Ask what a named rate stands for under these options, and hand the new state on. */
export async function atNamedRate(name, options = state.options, then = change) {
  const reply = await drawer.ask("rate", { state: { ...state, options }, name });
  if (reply?.error) await change({ options }), complain(reply.error);
  else if (reply) then({ y: reply.state.y, options: reply.state.options }, reply.notes);
}

slider.addEventListener("input", () => setRate(ends()[0] * (ends()[1] / ends()[0]) ** slider.value));
slider.addEventListener("pointerdown", () => hold(true));
for (const name of ["pointerup", "pointercancel"]) slider.addEventListener(name, () => hold(false));
slider.addEventListener("keydown", (event) => {
  if (!(event.key in KEYS)) return;
  event.preventDefault();
  setRate(state.options.lr * KEY_FACTOR ** KEYS[event.key]);
});
// What is no plain number, such as 95%, is left to Python to read or to refuse.
field.addEventListener("change", () => (field.value > 0 ? setOptions({ lr: Number(field.value) }) : atNamedRate(field.value)));
for (const button of find("#named").children) button.addEventListener("click", () => atNamedRate(button.value));

// Where theory gives no limit, it is measured, and comes with the verdict.
on("picture", () => ((landmarks = picture.landmarks ?? landmarks), draw()));
on("verdict", (verdict) => ((landmarks = verdict.landmarks), draw()));
on("begin", () => (landmarks = {}));
on("state", draw);
