// Runs that are kept to compare with the one in hand.

import { find, html } from "dom.js";
import { pen } from "plot.js";
import { begin, change, menus, on, picture, state } from "store.js";
import { badge } from "verdict.js";

let verdicts = [], written;

function entry(name, place) {
  const recall = html("button", { type: "button", class: "recall", title: "Take these options up again" }, name);
  const unpin = html("button", { type: "button", "aria-label": `Unpin ${name}` }, "✕");
  recall.addEventListener("click", () => begin({ options: state.pins[place] }));
  unpin.addEventListener("click", () => (change({ pins: state.pins.toSpliced(place, 1) }), find("#pin").focus()));
  const verdict = verdicts[place] ? badge(html("span"), verdicts[place]) : "";
  return html("li", {}, html("i", { class: `key ${pen(place + 1)}` }), recall, verdict, unpin);
}

function draw() {
  const names = state.pins.map((_, place) => picture.runs[place + 1]?.name ?? "…"), text = JSON.stringify([names, verdicts]);
  if (text !== written) find("#pins").replaceChildren(...names.map(entry));
  written = text;
  find("#pin").disabled = state.pins.length >= menus.maxPins;
}

find("#pin").addEventListener("click", () => change({ pins: [...state.pins, state.options] }));
on("picture", draw);
on("state", () => ((verdicts = []), draw()));
on("verdict", ({ pinned }) => ((verdicts = pinned), draw()));
