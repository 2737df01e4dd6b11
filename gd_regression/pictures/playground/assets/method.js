// The other options of the descent. The menus, and each part's settings, are those that Python listed.

import { fill, find, html } from "dom.js";
import { drawer } from "python.js";
import { begin, isFree, menus, on, picture, setOptions, state } from "store.js";

const field = (name) => find(`.fields [name="${name}"]`);
const [momentum, settings] = [find("#momentum input"), find("#settings")];
const families = Object.keys(menus.parts);
const TYPED = ["batch_size", "average_from", "ridge", "lasso", "start"];

/** A number if it reads as one. Anything else goes to Python as it is, to be read or refused. */
function typed(text) {
  if (text.trim() === "") return undefined;
  if (text === "true" || text === "false") return text === "true";
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** The part in use, with a value for each of its settings. */
function part(family) {
  const usual = family === "schedule" ? picture.schedule : menus.parts[family][0].name;
  const own = state.options[family] ?? { name: usual };
  return { ...menus.parts[family].find(({ name }) => name === own.name).settings, ...own };
}

const setSetting = (family, key, value) => setOptions({ [family]: { ...part(family), [key]: value } });

function settingFields() {
  return families.flatMap((family) => {
    const { name, ...values } = part(family);
    return Object.keys(values).filter((key) => key !== "beta").map((key) => {
      const input = html("input", { autocomplete: "off", "data-family": family, "data-key": key });
      input.addEventListener("change", () => setSetting(family, key, typed(input.value)));
      return html("label", {}, `${name}: ${key}`, input);
    });
  });
}

/** A remedy, a link or the page's maker can set an option that has no field of its own. It must not act unseen. */
function drawOthers() {
  const hasField = (key) => ["lr", "epochs", "steps", "scale", ...families, ...TYPED].includes(key);
  const others = Object.entries(state.options).filter(([key, value]) => value !== undefined && !hasField(key));
  const text = JSON.stringify(others), place = find("#others");
  if (place.dataset.written === text) return;
  place.dataset.written = text;
  place.replaceChildren(...others.map(([name, value]) => {
    const input = html("input", { name, value, autocomplete: "off" });
    input.addEventListener("change", () => setOptions({ [name]: typed(input.value) }));
    return html("label", {}, name.replaceAll("_", " "), input);
  }));
}

function draw() {
  const { options } = state;
  drawOthers();
  for (const family of families) field(family).value = part(family).name;
  field("scale").value = options.scale ?? "none";
  fill(field("steps"), options.steps ?? picture.steps);
  for (const name of TYPED) fill(field(name), options[name]?.constructor === Object ? picture[name] : (options[name] ?? ""));

  const { beta } = part("optimizer"), names = families.map((family) => part(family).name).join();
  find("#momentum").hidden = beta === undefined;
  momentum.value = find("#momentum output").value = beta;
  if (settings.dataset.names !== names) settings.replaceChildren(...settingFields());
  settings.dataset.names = names;
  for (const input of settings.querySelectorAll("input")) fill(input, part(input.dataset.family)[input.dataset.key] ?? "");

  for (const input of document.querySelectorAll(".fields :is(input, select)")) {
    input.disabled = !isFree(input.name || input.dataset.family || "optimizer");
  }
}

/** Python says whether the rate still means what it did. If the reader has moved on by then, theirs stands. */
async function choose(name, value) {
  const asked = state, options = { ...state.options, [name]: value };
  const reply = await drawer.ask("switch", { state: { ...state, options }, before: state.options });
  if (reply?.state && asked === state) begin({ y: reply.state.y, options: reply.state.options }, reply.notes);
  else if (name === "loss" || name === "scale") begin({ options: { ...state.options, [name]: value } });
  else setOptions({ [name]: value });
}

for (const family of families) {
  const option = ({ name, about, listed }) => Object.assign(html("option", { title: about }, name), { hidden: !listed });
  field(family).append(...menus.parts[family].map(option));
  field(family).addEventListener("change", ({ target }) => choose(family, { name: target.value }));
}
field("scale").append(...menus.scales.map((name) => html("option", {}, name)));
field("scale").addEventListener("change", ({ target }) => choose("scale", target.value));
field("steps").addEventListener("change", ({ target }) => setOptions({ steps: typed(target.value) ?? picture.steps, epochs: undefined }));
for (const name of TYPED) {
  field(name).addEventListener("change", ({ target }) => setOptions({ [name]: typed(target.value) }));
}
momentum.addEventListener("input", () => setSetting("optimizer", "beta", Number(momentum.value)));

on("state", draw);
on("picture", draw);
