// What the reader has set, and the latest picture of it. Every other script changes these here, and listens here.

import { find, html, sentence } from "dom.js";
import { drawer } from "python.js";

export const opening = JSON.parse(find("#opening").text);
export const { menus } = opening;
export let { picture } = opening;
export let state = { ...opening.state };

/** `row` is the row of the path on show, or null for its end. While something is `held`, the axes stay put. */
export const view = { row: null, held: false };

const events = new EventTarget();
let frames = picture.frames;
let era = 0;

/** The events are "begin", "state", "code", "picture", "verdict" and "mark". */
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));
export const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export async function redraw() {
  const asked = era;
  const reply = await drawer.ask("picture", { state, before: frames, ...view });
  if (!reply || asked !== era) return;
  complain(reply);
  if (reply.error) return;
  picture = reply;
  frames = picture.frames;
  announce("picture");
}

/** Show why a reply is a refusal, or clear that if it is none. */
export function complain({ error, pieces = [["words", error]] }) {
  find("#trouble").replaceChildren(...(error ? sentence(pieces) : []));
  find("#trouble").hidden = !error;
  document.body.classList.toggle("troubled", Boolean(error));
}

export function change(changes) {
  state = { ...state, ...changes };
  announce("state");
  return redraw();
}

/** An option that is undefined goes back to its default. */
export const setOptions = (changes) => change({ options: { ...state.options, ...changes } });

/** A challenge fixes all but a few options. */
export const isFree = (option) => menus.challenges[state.challenge]?.free.includes(option) ?? true;

/** The reader's code draws nothing, so typing it asks for nothing. */
export function setCode(code) {
  state.code = code; // in place, since answers that are under way for this state still hold
  announce("code");
}

/** Change so much that the axes are chosen afresh, and pictures that are under way are of no use. */
export function begin(changes, notes = []) {
  era += 1;
  frames = null;
  view.row = null;
  showNotes(notes);
  announce("begin");
  return change(changes);
}

export function showNotes(notes) {
  find("#notes").replaceChildren(...notes.map((note) => html("p", { class: "note" }, note)));
}

export function hold(held) {
  view.held = held;
  if (!held) redraw();
}
