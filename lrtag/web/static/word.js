// What the two annotating modes share.

import { askFor, directionOf, h } from "./dom.js";
import { save } from "./session.js";

export const directionOfWords = (words) => directionOf(words.map((word) => word.form).join(""));

export const placeOf = ({ number }, total) =>
  number ? `Sentence ${number.toLocaleString("en")} of ${total.toLocaleString("en")}` : "A sentence from another text";

export const translationOf = ({ translation }) =>
  translation && h("p", { class: "translation", dir: "auto" }, translation);

export const noteOn = ({ note }) => note && h("p", { class: "note" }, "Note: ", h("bdi", {}, note));

export async function editNote(word, refresh) {
  const title = ["A note on “", h("bdi", {}, word.form), "”"];
  const note = await askFor(title, "Review lists your notes. An empty note is removed.", word.note);
  if (note !== null && note !== word.note) await save("note", { ref: word.ref, note }, refresh, refresh);
}
