// The other options of the descent. The menus, and each part's settings, are those that Python listed.

import { atNamedRate } from "dial.js";
import { fill, find, html } from "dom.js";
import { begin, menus, on, picture, setOptions, state } from "store.js";

const field = (name) => find(`.fields [name="${name}"]`);
const [momentum, settings] = [find("#momentum input"), find("#settings")];
const families = Object.keys(menus.parts);

/** A number if it reads as one. Anything else goes to Python as it is, to be read or refused. */
const typed = (text) => (text.trim() === "" ? undefined : Number.isFinite(Number(text)) ? Number(text) : text);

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
      input.addEventListener("change", () => {
        setSetting(family, key, { true: true, false: false }[input.value] ?? typed(input.value));
      });
      return html("label", {}, `${name}: ${key}`, input);
    });
  });
}

function draw() {
  const { options } = state, free = menus.challenges[state.challenge]?.free;
  for (const family of families) field(family).value = part(family).name;
  field("scale").value = options.scale ?? "none";
  fill(field("steps"), options.steps ?? picture.steps);
  for (const name of ["batch_size", "ridge"]) fill(field(name), options[name] ?? "");
  fill(field("start"), options.start?.constructor === Object ? picture.start : (options.start ?? ""));

  const { beta } = part("optimizer"), names = families.map((family) => part(family).name).join();
  find("#momentum").hidden = beta === undefined;
  momentum.value = find("#momentum output").value = beta;
  if (settings.dataset.names !== names) settings.replaceChildren(...settingFields());
  settings.dataset.names = names;
  for (const input of settings.querySelectorAll("input")) fill(input, part(input.dataset.family)[input.dataset.key] ?? "");

  for (const input of document.querySelectorAll(".fields :is(input, select)")) {
    input.disabled = Boolean(free) && !free.includes(input.name || input.dataset.family || "optimizer");
  }
}

/** On other coordinates or another loss, the old rate means nothing. In a challenge, finding the new one is the task. */
function reshape(changes) {
  const options = { ...state.options, ...changes };
  if (state.challenge) begin({ options });
  else atNamedRate("good", options, begin);
}

for (const family of families) {
  field(family).append(...menus.parts[family].map(({ name, about }) => html("option", { title: about }, name)));
  field(family).addEventListener("change", ({ target }) => {
    (family === "loss" ? reshape : setOptions)({ [family]: { name: target.value } });
  });
}
field("scale").append(...menus.scales.map((name) => html("option", {}, name)));
field("scale").addEventListener("change", ({ target }) => reshape({ scale: target.value }));
field("steps").addEventListener("change", ({ target }) => setOptions({ steps: typed(target.value) ?? picture.steps, epochs: undefined }));
for (const name of ["batch_size", "ridge", "start"]) {
  field(name).addEventListener("change", ({ target }) => setOptions({ [name]: typed(target.value) }));
}
momentum.addEventListener("input", () => setSetting("optimizer", "beta", Number(momentum.value)));

on("state", draw);
on("picture", draw);
