// The words most worth asking about, one at a time.

import { button, empty, fill, h } from "./dom.js";
import { Picker } from "./picker.js";
import { call, save, session } from "./session.js";
import { directionOfWords, editNote, noteOn, placeOf, translationOf } from "./word.js";

const REACH = 20; // words shown on each side

export function annotateView(root) {
  let word, field;
  const ask = async (at) => show(await call("question", at ? { stay: at.start, word: at.word } : {}));
  const refresh = () => ask(word?.ref);
  const skip = () => save("skip", { ref: word.ref }, () => ask(), refresh);
  const note = () => editNote(word, refresh);
  const choose = (label) => save("decide", { decisions: [{ ref: word.ref, field, label }] }, ask, refresh);
  const picker = new Picker(choose, { ArrowRight: skip, "Shift+Enter": note });
  const context = h("div", { class: "context" });
  const accept = () => picker.take();
  const actions = h(
    "div", { class: "buttons" },
    button("Accept", accept, "Enter", { class: "primary" }), button("Skip", skip, "→"), button("Note", note, "Shift Enter"),
  );
  const card = h("section", { class: "card ask", "aria-label": "The word to annotate" }, context, picker.element, actions);

  function show(focus) {
    if (!focus) {
      word = null;
      const advice = ["Skipped words are listed in ", h("a", { href: "#review" }, "Review"), ". "];
      fill(root, empty("Every word has been annotated or skipped", advice, h("a", { href: "#finish" }, "Finish"), " saves the model."));
      return;
    }
    const { sentence, word: at } = focus;
    const [first, stop] = [Math.max(at - REACH, 0), at + REACH + 1];
    word = sentence.words[at];
    field = Object.keys(word.labels).find((name) => word.labels[name] === null);
    const words = sentence.words.slice(first, stop).map((own) => [
      own === word ? h("mark", {}, own.form) : own.form, !own.is_joined && " ",
    ]);
    const known = Object.values(word.labels).filter(Boolean);
    fill(
      context,
      h("p", { class: "place" }, h("a", { href: `#in-order/${sentence.start}/${at}` }, placeOf(sentence, session.status.sentences))),
      h("p", { class: "sentence", lang: "", dir: directionOfWords(sentence.words) }, first > 0 && "… ", words, stop < sentence.words.length && "…"),
      translationOf(sentence),
      word.token && h("p", { class: "muted" }, "Part of the contraction ", h("bdi", {}, word.token)),
      known.length > 0 && h("p", {}, known.map((label) => [h("bdi", { class: "tag" }, label), " "])),
      noteOn(word),
    );
    if (!card.isConnected) fill(root, card);
    picker.show(word, field);
  }

  return { refresh, reveal: ask };
}
