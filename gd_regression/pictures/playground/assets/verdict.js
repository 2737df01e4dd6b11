// The verdict and the remedy. They may take trial runs, so they are asked for once the reader pauses.

import { find, sentence } from "dom.js";
import { judge } from "python.js";
import { announce, begin, change, menus, on, state } from "store.js";

const PAUSE = 120; // milliseconds
const [panel, button] = [find("#judged"), find("#remedy")];
let timer, remedy;

export const badge = (element, verdict) => {
  element.className = `verdict pen-${menus.verdictPens[verdict] ?? 5}`;
  element.textContent = verdict;
  return element;
};

export function showVerdict(reply) {
  badge(panel.querySelector(".verdict"), reply.verdict);
  find("#finding").replaceChildren(...sentence(reply.finding));
  find("#cure").textContent = "";
  button.hidden ||= reply.verdict === "converged";
  panel.classList.remove("stale");
  announce("verdict", reply);
}

export function showRemedy({ cure, options }) {
  find("#cure").replaceChildren(...sentence(cure));
  remedy = options;
  button.hidden = !remedy;
  button.disabled = false;
}

async function ask() {
  const asked = state;
  for (const [question, show] of [["verdict", showVerdict], ["remedy", showRemedy]]) {
    const reply = await judge.ask(question, { state });
    if (asked !== state) return;
    if (!reply) return ask(); // its Python was stopped
    if (reply.error) return find("#cure").replaceChildren(reply.error);
    show(reply);
    if (state.challenge) return;
  }
}

button.addEventListener("click", () => (remedy.scale === state.options.scale ? change : begin)({ options: remedy }));
on("state", () => {
  panel.classList.add("stale");
  button.disabled = true;
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE);
});
