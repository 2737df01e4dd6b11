// Show the picture that the page was built with, start Python, and go live.

import "challenges.js";
import "dial.js";
import "editor.js";
import "gaps.js";
import "map.js";
import "method.js";
import "pins.js";
import "player.js";
import "points.js";
import "sources.js";
import { find } from "dom.js";
import { drawer, judge } from "python.js";
import { follow } from "share.js";
import { announce, opening, redraw, showNotes } from "store.js";
import { showRemedy, showVerdict } from "verdict.js";

const PARTS = 6;
const loading = find("#loading");

function progress(share, words) {
  loading.querySelector("progress").value = share;
  loading.querySelector("span").textContent = words;
}

document.body.classList.add("live");
announce("picture");
showVerdict(opening.verdict);
showRemedy(opening.remedy);
showNotes(opening.notes);

const downloading = setInterval(() => progress((0.35 * document.querySelectorAll("[data-part]").length) / PARTS, "Loading…"), 100);
drawer.onProgress = progress;
drawer.start().then(async () => {
  clearInterval(downloading);
  const { error } = await drawer.ask("link", { state: opening.state });
  if (error) return progress(0, error);
  await follow();
  await redraw();
  loading.hidden = true;
  document.body.dataset.ready = "";
  judge.start(); // only now, so that it does not slow the first
});
