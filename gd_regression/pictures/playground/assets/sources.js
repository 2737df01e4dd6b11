// Other points: an example, two pasted columns, or none.

import { find, html, say } from "dom.js";
import { drawer } from "python.js";
import { begin, change, menus, on, picture, state } from "store.js";

const [menu, dialog, area] = [find("#example"), find("#paste"), find("#paste textarea")];

/** The address holds the state, so a copy of it lets the browser's Back bring these points back. */
const keepForBack = () => history.pushState(null, "", location.href);

async function use(source) {
  const reply = await drawer.ask("points", { state, ...source });
  say(find("#paste .trouble"), reply?.error);
  if (!reply?.state) return;
  dialog.close();
  keepForBack();
  begin(reply.state, reply.notes);
}

function draw() {
  menu.value = (state.x.length > 1 && picture.example) || "own";
  menu.disabled = Boolean(state.challenge);
}

menu.append(
  html("option", { value: "own", hidden: "" }, "your own"),
  html("optgroup", { label: "Examples" }, ...menus.examples.map((name) => html("option", {}, name))),
  html("optgroup", { label: "Your own" }, html("option", { value: "paste" }, "Paste…"), html("option", { value: "clear" }, "Clear")),
);
menu.addEventListener("change", () => {
  if (menu.value === "paste") dialog.showModal(), draw();
  else if (menu.value === "clear") keepForBack(), change({ x: [], y: [] }), draw();
  else use({ name: menu.value });
});
find("#paste .main").addEventListener("click", () => use({ text: area.value }));

// A paste anywhere outside a field is taken to be points.
document.addEventListener("paste", (event) => {
  if (event.target.closest("input, textarea") || state.challenge) return;
  event.preventDefault();
  area.value = event.clipboardData.getData("text");
  dialog.showModal();
});
on("picture", draw);
