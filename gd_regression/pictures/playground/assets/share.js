// The link, the command and the config. The page's own address follows the state, so a reload loses nothing.

import { find } from "dom.js";
import { drawer } from "python.js";
import { begin, on, opening, showNotes, state } from "store.js";

const PAUSE = 300; // milliseconds
const fold = find("#share");
let timer;

const piped = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

async function link() {
  const bytes = new Uint8Array(await piped(JSON.stringify(state), new CompressionStream("deflate")).arrayBuffer());
  const letters = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `${location.href.split("#")[0]}#${letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function linked() {
  const letters = atob(location.hash.slice(1).replaceAll("-", "+").replaceAll("_", "/"));
  return piped(Uint8Array.from(letters, (letter) => letter.charCodeAt(0)), new DecompressionStream("deflate")).json();
}

/** Take up the state in the page's address. Its code goes into the editor, and no further. */
export async function follow() {
  if (!location.hash) return;
  const reply = await drawer.ask("link", { state: await linked().catch(() => null) });
  if (!reply?.state) return reply && showNotes([reply.error]);
  find("#foreign").hidden = reply.state.code === null;
  find("#own").open ||= reply.state.code !== null;
  await begin(reply.state);
}

async function write() {
  const address = await link();
  if (location.hash || JSON.stringify(state) !== JSON.stringify(opening.state)) history.replaceState(null, "", address);
  if (!fold.open) return;
  const reply = await drawer.ask("copies", { state });
  if (!reply) return;
  find("#link").textContent = address;
  for (const name of ["command", "config"]) find(`#${name}`).textContent = reply.error ?? reply[name];
  find("#table").hidden = !reply.table;
  if (!reply.table) return;
  const { name, text } = reply.table;
  Object.assign(find("#table a"), { download: name, textContent: name, href: `data:text/csv,${encodeURIComponent(text)}` });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const shown = find(`#${button.dataset.copy}`);
    getSelection().selectAllChildren(shown); // a page on plain http has no clipboard, and the reader then copies this
    const copied = await navigator.clipboard?.writeText(shown.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
for (const name of ["state", "code"]) on(name, () => (clearTimeout(timer), (timer = setTimeout(write, PAUSE))));
fold.addEventListener("toggle", write);
addEventListener("hashchange", () => (location.hash ? follow() : begin(opening.state)));
