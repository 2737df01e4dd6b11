// The challenges. Python sets each scene, and marks each try.

import { find, html } from "dom.js";
import { begin, menus, on, state } from "store.js";

const banner = find("#challenge"), names = Object.keys(menus.challenges);
const cards = Object.fromEntries(names.map((name) => {
  const { title, task } = menus.challenges[name];
  return [name, html("button", { type: "button", value: name }, html("b", {}, title), html("span", { class: "aside" }, task))];
}));
let own; // the reader's own state, to come back to

/** The reader's code goes with them, except where a challenge brings its own. */
const ownCode = () => (menus.challenges[state.challenge]?.scene.code ? (own?.code ?? null) : state.code);

function enter(name) {
  const { scene, free } = menus.challenges[name];
  own = { ...(state.challenge ? own : state), code: ownCode() };
  begin({ ...scene, code: scene.code ?? own.code, challenge: name });
  mark([false, ""]);
  if (scene.code) find("#own").open = true;
  if (free.includes("scale")) find("#more").open = true;
  find(scene.code ? "#own" : "header").scrollIntoView();
  find(scene.code ? "#code" : "#slider").focus({ preventScroll: true });
}

const unsolved = () => names.find((name) => !cards[name].classList.contains("solved"));

function mark([solved, words]) {
  if (solved) cards[state.challenge].classList.add("solved");
  banner.className = solved ? "pen-1" : "pen-0";
  banner.querySelector(".mark").textContent = solved ? `Solved. ${words}` : words;
  find("#next-challenge").hidden = !solved || !unsolved();
}

function draw() {
  const challenge = menus.challenges[state.challenge];
  banner.hidden = !challenge;
  document.body.classList.toggle("challenged", Boolean(challenge));
  document.body.dataset.challenge = state.challenge ?? "";
  if (!challenge) return;
  banner.querySelector("b").textContent = `${challenge.title}.`;
  banner.querySelector(".task").textContent = challenge.task;
}

find(".cards").append(...Object.values(cards));
for (const name of names) cards[name].addEventListener("click", () => enter(name));
find("#next-challenge").addEventListener("click", () => enter(unsolved()));
find("#leave").addEventListener("click", () => begin({ ...own, code: ownCode(), challenge: null }));
on("state", draw);
on("mark", mark);
on("verdict", (verdict) => verdict.mark && mark(verdict.mark));
