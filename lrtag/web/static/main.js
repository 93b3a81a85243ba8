// Shows the mode that the address names, and keeps the status fresh.

import { annotateView } from "./annotate.js";
import { fill, h } from "./dom.js";
import { finishView } from "./finish.js";
import { inOrderView } from "./in-order.js";
import { reviewView } from "./review.js";
import { attempt, poll, save, session } from "./session.js";

// Each takes an element to fill and the rest of the address. It gives `refresh`, and `reveal` to
// show the word that an undo has changed. One that `holdsInput` is not refreshed unasked.
const VIEWS = { annotate: annotateView, "in-order": inOrderView, review: reviewView, finish: finishView };
const POLLING = 1000; // milliseconds
let view;

function route() {
  const [typed, ...rest] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, typed) ? typed : "annotate";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  const root = h("div", { class: name });
  fill(document.querySelector("main"), root);
  view = VIEWS[name](root, rest);
  attempt(view.refresh);
}

const undo = () => save("undo", {}, view.reveal, view.refresh);
const catchUp = () => view && !view.holdsInput && !document.querySelector("dialog").open && attempt(view.refresh);

document.getElementById("undo").addEventListener("click", undo);
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox])") && event.target.value;
  // A keyboard for another script has no key that says Z.
  const isZ = /^[a-z]$/i.test(event.key) ? event.key === "z" : event.code === "KeyZ";
  if (isZ && (event.ctrlKey || event.metaKey) && !event.altKey && !isTyping && !event.target.closest("dialog")) {
    event.preventDefault();
    if (!event.repeat) undo();
  }
});
addEventListener("hashchange", () => view && route());
document.addEventListener("visibilitychange", () => document.hidden || catchUp());
session.onOutsideChange = catchUp;
session.onStatus = () => (view ? view.onStatus?.() : route());

while (true) {
  await poll();
  await new Promise((resolve) => setTimeout(resolve, POLLING));
}
