// The reader's own loop. Its code runs when Run is pressed, and at no other time.

import { block, find, html, say } from "dom.js";
import { ends, ground, trail } from "landscape.js";
import { Plot, pen } from "plot.js";
import { judge } from "python.js";
import { announce, menus, on, picture, setCode, state } from "store.js";

const [area, review, figure] = [find("#code"), find("#review"), find("#theirs")];
const plot = new Plot(find("#theirs .plot"), menus.shape, drawPaths);
let found;

function drawCode() {
  const code = state.code ?? picture.scaffold;
  if (area.value !== code) area.value = code;
  area.rows = Math.max(code.split("\n").length + 1, 9);
  find("#lines").textContent = code.split("\n").map((_, place) => place + 1).join("\n");
}

function drawPaths() {
  figure.hidden = !found?.runs;
  if (figure.hidden) return;
  const { landscape, runs } = found;
  find("#theirs .yours").hidden = runs.length < 2;
  plot.marks.replaceChildren(
    ...ground(plot, landscape),
    plot.line(runs[0].path, `line band ${pen(0)}`), // wide, so that it shows beneath a path that is nearly right
    ...runs.flatMap(({ path }, place) => trail(plot, path, pen(2 * place))),
    ...ends(plot, runs[0].path[0], landscape.best),
  );
}

/** The finding and its cure come first. The working between them is folded away. */
function show(reply) {
  found = reply;
  const [heading, sentence, ...rest] = (reply.blocks ?? []).map(block);
  const working = html("details", {}, html("summary", {}, "Show the working"), ...rest);
  const ending = (reply.ending ?? []).map(block);
  review.replaceChildren(...(reply.blocks ? [heading, sentence, ...ending, working] : []));
  if (reply.error) review.append(html("p", { class: "trouble" }, reply.error));
  say(find("#printed"), reply.printed);
  drawPaths();
}

/** A review is of the code and the points as they stood when Run was pressed. */
function setStale(stale) {
  for (const element of [review, figure]) element.classList.toggle("stale", stale);
}

function setRunning(running) {
  const [off, next] = running ? ["#run", "#stop"] : ["#stop", "#run"], hadFocus = document.activeElement === find(off);
  find(off).disabled = true;
  find(next).disabled = false;
  if (hadFocus) find(next).focus();
}

async function run() {
  if (find("#run").disabled) return;
  const { challenge } = state;
  setRunning(true);
  setStale(false);
  find("#foreign").hidden = true;
  review.replaceChildren(html("p", { class: "aside" }, "Running…"));
  const reply = await judge.ask("loop", { state, hint: find("#hint").checked });
  show(reply ?? { error: "Stopped. Your code and your points are as you left them." });
  setRunning(false);
  if (reply?.mark && challenge === state.challenge) announce("mark", reply.mark);
}

area.addEventListener("input", () => (setCode(area.value), drawCode()));
area.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return; // Tab is left alone, so that a keyboard can always leave the editor
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) return run();
  const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
  document.execCommand("insertText", false, `\n${indent}`); // unlike its successors, this can be undone
});
find("#run").addEventListener("click", run);
find("#stop").addEventListener("click", () => judge.restart());
for (const name of ["state", "picture"]) on(name, drawCode);
for (const name of ["state", "code"]) on(name, () => setStale(true));
on("begin", () => find("#run").disabled || show({}));
drawCode();
