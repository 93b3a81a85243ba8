// The text from first to last, as interlinear rows.

import { askFor, button, directionOf, fill, h } from "./dom.js";
import { Picker, fieldTitle } from "./picker.js";
import { attempt, call, save, session } from "./session.js";
import { directionOfWords, editNote, noteOn, placeOf, translationOf } from "./word.js";

export function inOrderView(root, [start, wordNumber]) {
  const fields = session.status.fields.map((field) => field.name);
  let focus, row = 0;
  const words = () => focus.sentence.words;
  const word = () => words()[focus.word];

  /** A `rowThere` of null is the first that is still open. */
  async function open(where, rowThere = null) {
    focus = await call("sentence", where);
    row = rowThere ?? Math.max(fields.findIndex((name) => word().labels[name] === null), 0);
    show();
  }
  const here = () => ({ place: focus.sentence.start, word: focus.word });
  const refresh = () => focus ? open(here(), row) : open(start ? { place: +start || 0, word: +wordNumber || 0 } : {});
  const turn = (side, number = 0) => focus[side] && attempt(() => open({ place: focus[side][0], word: number }, 0));

  function select(number, rowThere) {
    [focus.word, row] = [number, rowThere];
    show();
  }

  function move(step) {
    const cell = focus.word * fields.length + row + step;
    if (cell < 0) turn("before", Number.MAX_SAFE_INTEGER);
    else if (cell >= words().length * fields.length) turn("after");
    else select(Math.floor(cell / fields.length), cell % fields.length);
  }

  function advance() {
    if (row + 1 < fields.length) return open(here(), row + 1);
    if (focus.word + 1 < words().length) return open({ ...here(), word: focus.word + 1 }, 0);
    return nextSentence();
  }
  const nextSentence = () => (focus.after ? open({ place: focus.after[0], word: null }) : refresh());
  const decide = (label, then) => save("decide", { decisions: [{ ref: word().ref, field: fields[row], label }] }, then, refresh);

  function acceptAll() {
    const cells = words().filter((own) => !own.is_skipped).flatMap(({ ref, labels, choices }) =>
      fields.filter((field) => labels[field] === null).map((field) => ({ ref, field, best: choices[field][0] })));
    const decisions = cells.filter(({ best }) => best && best.reason !== "incomplete")
      .map(({ ref, field, best }) => ({ ref, field, label: best.label }));
    const isComplete = decisions.length === cells.length;
    const firstGap = () => open({ place: focus.sentence.start, word: null });
    if (decisions.length) save("decide", { decisions }, isComplete ? nextSentence : firstGap, refresh);
    else attempt(isComplete ? nextSentence : firstGap);
  }

  async function recut(how) {
    const { ref, form } = word();
    const help = "Put a space where it should be split. For a contraction, type its words, as in “de le” for “du”.";
    const parts = how === "split word" ? await askFor(["Split “", h("bdi", {}, form), "”"], help, form) : "";
    if (parts !== null) save("recut", { ref, how, parts }, (done) => open({ place: done.start, word: done.word }), refresh);
  }

  const forward = () => (directionOfWords(words()) === "rtl" ? -1 : 1);
  const note = () => editNote(word(), refresh);
  const clear = () => word().labels[fields[row]] !== null && decide(null, refresh);
  const picker = new Picker((label) => decide(label, advance), {
    ArrowRight: () => move(forward()), ArrowLeft: () => move(-forward()),
    PageDown: () => turn("after"), PageUp: () => turn("before"),
    "Ctrl+Enter": acceptAll, "Shift+Enter": note, Delete: clear,
  }, true);

  const number = h("input", {
    type: "number", min: 1, max: session.status.sentences, "aria-label": "Go to the sentence with this number",
    onkeydown: (event) => event.key === "Enter" && attempt(() => open({ number: Math.trunc(number.value) || 1 })),
  });
  const place = h("span", { class: "place" });
  const [previous, next] = [button("Previous", () => turn("before"), "PgUp"), button("Next", () => turn("after"), "PgDn")];
  const passage = h("div");
  const tools = [
    button("Accept the sentence", acceptAll, "Ctrl Enter", { class: "primary" }),
    button("Note", note, "Shift Enter"), button("Clear", clear, "Del"),
  ];
  const cuts = [
    ["Split word", "split word"], ["Join with next word", "join words"],
    ["Start a sentence here", "split sentence"], ["Join with next sentence", "join sentences"],
  ].map(([text, how]) => button(text, () => recut(how)));
  const card = h(
    "section", { class: "card rows", "aria-label": "The text in order" },
    h("div", { class: "buttons pager" }, place, h("label", { class: "muted" }, "Go to ", number), previous, next),
    passage, picker.element, h("div", { class: "buttons" }, tools), h("div", { class: "buttons cuts" }, cuts),
  );

  function cell(own, at, name, rowOfCell) {
    const [label, guess] = [own.labels[name], own.choices[name][0]?.label];
    const state = label !== null ? "saved" : guess ? "guess" : "open";
    return h(
      "button",
      {
        type: "button", tabindex: -1, class: `cell ${state}`, onclick: () => select(at, rowOfCell),
        "aria-current": at === focus.word && rowOfCell === row && "true",
        "aria-label": `${fieldTitle(name)} of ${own.form}: ${label ?? guess ?? "none"}, ${state}`,
      },
      h("bdi", {}, (label ?? guess ?? "·").split(/(?<=\|)/).map((piece) => [piece, h("wbr")])),
    );
  }

  function show() {
    const { sentence, before, after } = focus;
    const neighbour = (own) => own && h("p", { class: "neighbour", lang: "", dir: directionOf(own[1]) }, own[1]);
    const columns = words().map((own, at) => h(
      "div", { class: at === focus.word ? "word current" : "word" },
      h("span", { class: "form", lang: "", title: own.token || null }, h("bdi", {}, own.form), own.note && h("sup", { title: "It has a note" }, "*")),
      fields.map((name, rowOfCell) => cell(own, at, name, rowOfCell)),
    ));
    const legend = h("p", { class: "legend" },
      `Rows: ${fields.map(fieldTitle).join(", ")}. `, h("span", { class: "cell guess" }, "guess"), " ",
      h("span", { class: "cell saved" }, "saved"), " Move with ", h("kbd", {}, "←"), " ", h("kbd", {}, "→"));
    const lines = h("div", { class: "interlinear", dir: directionOfWords(words()) }, columns);
    fill(passage, neighbour(before), lines, translationOf(sentence), neighbour(after), noteOn(word()), legend);
    fill(place, placeOf(sentence, session.status.sentences));
    [previous.disabled, next.disabled, number.value] = [!before, !after, ""];
    if (!card.isConnected) fill(root, card);
    if (root.isConnected) history.replaceState(null, "", `#in-order/${sentence.start}/${focus.word}`);
    picker.show(word(), fields[row]);
    passage.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  }

  return { refresh, reveal: (done) => open({ place: done.start, word: done.word }) };
}
