// The concordance, the suspect labels, the notes and the curve.

import { curveOf } from "./curve.js";
import { busy, button, counted, directionOf, fill, h } from "./dom.js";
import { fieldTitle } from "./picker.js";
import { attempt, call, save, session } from "./session.js";

const remembered = { form: "", suspects: null }; // while another mode is shown
const muted = (text) => h("p", { class: "muted" }, text);
const section = (id, title, ...content) =>
  h("section", { class: "card", id, "aria-labelledby": `${id}-title` }, h("h2", { id: `${id}-title` }, title), content);

/** A table of words in context. `lead` and `tail` make a line's first and last cells. */
function table(lines, field, lead, tail) {
  const rows = lines.map((line) => {
    const { ref, form, labels, choices } = line.word;
    const [label, guess] = [labels[field], choices[field][0]?.label];
    return h(
      "tr", {},
      lead && h("td", { class: "tick" }, lead(line)),
      h("td", { class: "context-cell" }, h(
        "div", { class: "line", lang: "", dir: directionOf(line.before + form + line.after) },
        h("span", {}, h("span", {}, line.before)),
        h("a", { href: `#in-order/${ref.start}/${ref.word}` }, form),
        h("span", {}, line.after),
      )),
      h("td", {}, (label ?? guess) && h("bdi", { class: label ? "cell saved" : "cell guess", title: label ? "saved" : "guess" }, label ?? guess)),
      tail && h("td", {}, tail(line)),
    );
  });
  return h("table", {}, h("tbody", {}, rows));
}

function pager({ total, page }, first, go) {
  const range = `${first + 1}–${Math.min(first + page, total)} of ${counted(total, "line")}`;
  return h(
    "div", { class: "buttons pager" }, h("span", { class: "place" }, range),
    total > page && [
      button("Previous", () => attempt(() => go(first - page)), null, { disabled: first === 0 }),
      button("Next", () => attempt(() => go(first + page)), null, { disabled: first + page >= total }),
    ],
  );
}

function concordance(field, refresh) {
  let first = 0;
  const input = h("input", { id: "form", dir: "auto", autocomplete: "off", autocapitalize: "off", value: remembered.form });
  const results = h("div");

  async function load(from = first) {
    first = from;
    if (!remembered.form) return fill(results, muted("Type a word to see every line that has it, and to label many lines at once."));
    const found = await call("concordance", { form: remembered.form, first });
    if (!found.total) return fill(results, muted("The text does not have this word. Check its spelling and its accents."));
    const ticks = new Map(found.lines.map((line) =>
      [line, h("input", { type: "checkbox", "aria-label": `${line.before}${line.word.form}${line.after}` })]));
    const all = h("input", { type: "checkbox", onchange: () => ticks.forEach((tick) => (tick.checked = all.checked)) });
    const own = session.status.fields.find(({ name }) => name === field());
    const label = own.is_closed
      ? h("select", { id: "new-label", required: true }, h("option", { value: "" }, "Choose…"), own.labels.map((entry) => h("option", {}, entry.label)))
      : h("input", { id: "new-label", required: true, dir: "auto", list: "known-labels", autocomplete: "off" });
    const hint = h("span", { class: "muted", role: "status" });
    function apply(event) {
      event.preventDefault();
      const ticked = found.lines.filter((line) => ticks.get(line).checked);
      const decisions = ticked.map((line) => ({ ref: line.word.ref, field: field(), label: label.value }));
      if (ticked.length) save("decide", { decisions }, () => refresh().then(() => input.focus()), refresh);
      else fill(hint, "Tick some lines first.");
    }
    fill(
      results, pager(found, first, (from) => load(from).then(() => results.querySelector("input").focus())),
      h("label", { class: "all" }, all, " All these lines"),
      table(found.lines, field(), (line) => ticks.get(line)),
      h("form", { class: "buttons", onsubmit: apply },
        h("label", { for: "new-label" }, "Give the ticked lines the label"), label,
        h("datalist", { id: "known-labels" }, own.labels.map((entry) => h("option", { value: entry.label }))),
        h("button", { class: "primary" }, "Apply"), hint),
    );
  }

  function search(event) {
    event.preventDefault();
    remembered.form = input.value.trim();
    attempt(() => load(0));
  }
  const form = h("form", { class: "buttons", onsubmit: search }, h("label", { for: "form" }, "Word"), input, h("button", {}, "Find"));
  return { load, element: section("concordance", "Concordance", form, results) };
}

function suspects(field, refresh) {
  const results = h("div");
  const check = button("Check my labels", async () => {
    check.disabled = true;
    fill(results, busy("Training taggers on parts of your annotation. It can take a minute, and you can go on annotating."));
    try {
      const own = field();
      remembered.suspects = { field: own, lines: (await call("suspects", { field: own })).lines };
      load();
    } catch (error) {
      fill(results, h("p", { class: "unsaved", role: "alert" }, error.message));
    }
    check.disabled = false;
  });

  function remedy(line) {
    const drop = () => {
      remembered.suspects.lines = remembered.suspects.lines.filter((own) => own !== line);
      return refresh().then(() => (results.querySelector("button") ?? check).focus());
    };
    const decisions = [{ ref: line.word.ref, field: remembered.suspects.field, label: line.suggestion }];
    return h("div", { class: "buttons remedy" },
      button(["Change to ", h("bdi", {}, line.suggestion)], () => save("decide", { decisions }, drop, drop), null, { title: line.reason }),
      button("Keep", drop));
  }

  function load() {
    const found = remembered.suspects;
    if (!found) fill(results, muted("Lists the labels that taggers trained on the rest of your annotation cannot believe."));
    else if (!found.lines.length) fill(results, muted("No suspect label is left. Check again after more annotation."));
    else fill(results, table(found.lines, found.field, null, remedy));
  }
  return { load, element: section("suspects", "Suspect labels", results, h("div", { class: "buttons" }, check)) };
}

function notes(field) {
  const results = h("div");
  const remark = ({ word }) => [word.is_skipped && h("i", { class: "muted" }, "skipped "), h("bdi", {}, word.note)];
  async function load(first = 0) {
    const found = await call("flagged", { first });
    if (!found.total) return fill(results, muted("Words that you skip, or write a note on, will be listed here."));
    fill(results, pager(found, first, load), table(found.lines, field(), null, remark));
  }
  return { load, element: section("notes", "Notes and skipped words", results) };
}

export function reviewView(root) {
  const names = session.status.fields.map((field) => field.name);
  const chosen = h("select", { onchange: () => attempt(refresh) }, names.map((name) => h("option", { value: name }, fieldTitle(name))));
  const parts = [concordance, suspects, notes].map((part) => part(() => chosen.value, refresh));
  const curve = h("div");
  let drawn;

  async function refresh() {
    await Promise.all(parts.map((part) => part.load()));
  }

  function onStatus() {
    const { curve: points, curve_starts_at: least, words } = session.status;
    const state = JSON.stringify([points, words < least]);
    if (state === drawn) return;
    drawn = state;
    const waiting = words < least ? `The curve begins at ${least} annotated words.` : "The curve begins once the model has been retrained.";
    fill(curve, points.length ? curveOf(points) : muted(waiting));
  }

  fill(
    root, names.length > 1 && h("label", { class: "buttons" }, "Field to review", chosen),
    parts.map((part) => part.element), section("progress", `Estimated accuracy: ${fieldTitle(session.status.main_field)}`, curve),
  );
  onStatus();
  root.querySelector("#form").focus();
  return { refresh, reveal: refresh, onStatus, holdsInput: true };
}
