// Choosing a label by keyboard: a text box over a list, with the best guesses first.

import { fill, h, percent } from "./dom.js";
import { session } from "./session.js";

const MOST_SHOWN = 48;
const NUMBERED = 9;

export const fieldTitle = (name) =>
  ({ upos: "Part of speech", xpos: "XPOS", feats: "Features", lemma: "Lemma", MSeg: "Morphs", gloss: "Gloss" })[name] ?? name;

/** How well a label fits what was typed: 0 is best, and -1 is not at all. */
function misfit({ label, help }, typed) {
  const [lower, wanted] = [label.toLowerCase(), typed.toLowerCase()];
  const hasWords = (text) => wanted.split(/\s+/).every((word) => text.includes(word));
  const tests = [label === typed, lower === wanted, lower.startsWith(wanted), hasWords(lower)];
  return [...tests, (help ?? "").toLowerCase().startsWith(wanted)].indexOf(true);
}

export class Picker {
  /** `choose` gets a label. `keys` are further actions by key, for while the box is empty. */
  constructor(choose, keys, isCompact = false) {
    Object.assign(this, { choose, keys, isCompact, options: [], active: -1 });
    this.title = h("label", { for: "label-box" });
    this.input = h("input", {
      id: "label-box", role: "combobox", dir: "auto", autocomplete: "off", autocapitalize: "off",
      autocorrect: "off", spellcheck: "false", "aria-controls": "labels", "aria-expanded": "true",
      "aria-autocomplete": "list", oninput: () => this.list(), onkeydown: (event) => this.press(event),
    });
    this.box = h("ul", { id: "labels", role: "listbox", "aria-label": "Labels" });
    this.help = h("p", { class: "help" });
    this.element = h("div", { class: "picker" }, this.title, this.input, this.box, this.help);
  }

  show(word, name) {
    const subject = JSON.stringify([word.ref, name]);
    if (subject !== this.subject) this.input.value = "";
    this.subject = subject;
    this.field = session.status.fields.find((field) => field.name === name);
    const saved = word.labels[name];
    const others = word.choices[name].filter((choice) => choice.label !== saved);
    this.guesses = saved === null ? others : [{ label: saved, reason: "saved" }, ...others];
    fill(this.title, `${fieldTitle(name)} of `, h("bdi", {}, word.form));
    this.input.placeholder = this.field.is_free ? "Type it, or take a guess" : "Type to find a label";
    this.list();
    this.focus();
  }

  focus() {
    // On a touch screen this would bring up a keyboard over the labels.
    if (!matchMedia("(pointer: coarse)").matches) this.input.focus({ preventScroll: true });
  }

  list() {
    const typed = this.input.value.trim().normalize();
    const help = new Map(this.field.labels.map((own) => [own.label, own.help]));
    const guessed = new Set(this.guesses.map((guess) => guess.label));
    let options = [
      ...this.guesses.map((guess) => ({ ...guess, help: help.get(guess.label), isGuess: true })),
      ...this.field.labels.filter((own) => !guessed.has(own.label)),
    ];
    if (typed) {
      options = options.map((option) => ({ ...option, isGuess: true, misfit: misfit(option, typed) }));
      options = options.filter((option) => option.misfit >= 0).sort((a, b) => a.misfit - b.misfit);
      options = options.slice(0, NUMBERED);
      if (!this.field.is_closed && options[0]?.label !== typed) {
        const own = { label: typed, reason: this.field.is_free ? "as typed" : "new label", isGuess: true };
        options = this.field.is_free ? [own, ...options] : [...options, own];
      }
    }
    this.options = options.slice(0, MOST_SHOWN);
    // A label such as 1SG has to be typed, and so leaves no digits for choosing.
    const hasDigits = this.field.is_free || this.field.labels.some((own) => /^\d/.test(own.label));
    this.isNumbered = !typed && !hasDigits;
    fill(this.box, this.options.map((option, number) => this.item(option, number)));
    this.activate(this.options[0]?.isGuess ? 0 : -1);
  }

  item(option, number) {
    const bar = option.chance != null && h("span", { class: "bar" });
    if (bar) bar.style.setProperty("--share", option.chance);
    return h(
      "li",
      {
        id: `label-${number}`, role: "option", class: option.isGuess && !this.isCompact ? "guess" : "other",
        title: option.help, onclick: () => this.take(number),
        onmousedown: (event) => event.preventDefault(),
      },
      this.isNumbered && h("kbd", { class: number < NUMBERED ? "" : "unused" }, number < NUMBERED ? number + 1 : ""),
      h("bdi", { class: "label" }, option.label),
      h("span", { class: "meaning" }, this.isCompact ? "" : option.help?.split(/:| \(/)[0]),
      !this.isCompact && bar,
      h("span", { class: "chance" }, bar ? percent(Math.min(option.chance, 0.99)) : option.reason),
    );
  }

  activate(number) {
    this.active = number;
    [...this.box.children].forEach((item, own) => item.setAttribute("aria-selected", own === number));
    this.input.setAttribute("aria-activedescendant", number < 0 ? "" : `label-${number}`);
    fill(this.help, this.options[number]?.help || (number < 0 && this.advice()));
  }

  /** A gloss with a gap goes into the box, with the gap selected. */
  take(number = this.active) {
    const { label, reason } = this.options[number] ?? {};
    if (reason !== "incomplete") return label && this.choose(label);
    const gap = /\*+/.exec(label);
    this.input.value = label;
    this.list();
    this.input.focus();
    this.input.setSelectionRange(gap.index, gap.index + gap[0].length);
  }

  advice() {
    if (this.input.value.trim()) return "No label matches. To use your own labels, start lrtag with --tagset.";
    if (!this.options.length) return "Type a label and press Enter. There are no guesses yet.";
    return `There are no guesses yet. Type the start of a label${this.isNumbered ? ", or press its number" : ""}.`;
  }

  press(event) {
    // Safari ends a composition before the Enter that confirms it, which then has this code.
    if (event.isComposing || event.keyCode === 229 || event.altKey) return;
    const isCommand = event.ctrlKey || event.metaKey;
    const isShifted = event.shiftKey && event.key.length > 1;
    const key = `${isCommand ? "Ctrl+" : ""}${isShifted ? "Shift+" : ""}${event.key}`;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const number = key === "Enter" ? this.active : this.isNumbered && /^[1-9]$/.test(key) ? key - 1 : null;
    if (step) {
      this.activate(Math.min(Math.max(this.active + step, 0), this.options.length - 1));
      this.box.children[this.active]?.scrollIntoView({ block: "nearest" });
    } else if (number !== null) {
      // A key that is held down must not accept guesses that nobody has read.
      if (!event.repeat) this.take(number);
    } else if (key === "Escape" || key === "F2") {
      this.input.value = key === "F2" ? (this.options[this.active]?.label ?? "") : "";
      this.list();
    } else if (this.keys[key] && !this.input.value) {
      if (!event.repeat) this.keys[key]();
    } else return;
    event.preventDefault();
  }
}
