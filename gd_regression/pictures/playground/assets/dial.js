// The learning rate: a slider on a log scale with this problem's landmarks, a field, and the named rates.

import { fill, find, html } from "dom.js";
import { drawer } from "python.js";
import { change, complain, hold, isFree, on, picture, setOptions, state } from "store.js";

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
  slider.disabled = field.disabled = !isFree("lr");
  slider.value = along(lr);
  slider.setAttribute("aria-valuetext", lr);
  const shown = Object.entries(landmarks).filter(([, { rate }]) => along(rate) >= 0 && along(rate) <= 1);
  const label = ([name, { rate, text }]) => html("span", { class: "landmark", style: `--at: ${along(rate)}` }, `${name} ${text}`);
  find("#landmarks").replaceChildren(...shown.map(label));
  find("#landmarks").classList.toggle("early", shown.some(([, { rate }]) => along(rate) < 0.45));
}

async function atNamedRate(name) {
  const asked = state, reply = await drawer.ask("rate", { state, name });
  if (!reply || asked !== state) return;
  if (reply.error) complain(reply);
  else change({ options: reply.state.options });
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
field.addEventListener("change", () => {
  const lr = Number(field.value);
  delete field.dataset.filled; // so that the next picture writes the rate in use over it
  if (lr > 0 && Number.isFinite(lr)) setOptions({ lr });
  else atNamedRate(field.value);
});
for (const button of find("#named").children) button.addEventListener("click", () => atNamedRate(button.value));

// Where theory gives no limit, it is measured, and comes with the verdict.
on("picture", () => ((landmarks = picture.landmarks ?? landmarks), draw()));
on("verdict", (verdict) => ((landmarks = verdict.landmarks), draw()));
on("begin", () => (landmarks = {}));
on("state", draw);
