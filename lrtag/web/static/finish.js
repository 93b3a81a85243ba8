// Saving the model, and exporting the text.

import { busy, button, counted, fill, h } from "./dom.js";
import { call, session } from "./session.js";

const WAIT = "Training on all your annotation first. It can take a minute or two.";

/** A card whose button writes a file. */
function task(id, title, text, controls, action, request, next) {
  const result = h("div", { role: "status" });
  const start = button(action, async () => {
    if (start.ariaDisabled) return;
    start.ariaDisabled = "true"; // a disabled button would lose the focus
    fill(result, busy(WAIT));
    try {
      const { path, remarks } = await request();
      fill(result, h("p", { class: "written" }, "Written: ", h("code", {}, path)), remarks.map((own) => h("p", {}, own)), next?.(path));
    } catch (error) {
      fill(result, h("p", { class: "unsaved" }, error.message));
    }
    start.ariaDisabled = null;
  }, null, { class: "primary" });
  return h("section", { class: "card", id }, h("h2", {}, title), h("p", {}, text), h("div", { class: "buttons" }, controls, start), result);
}

export function finishView(root) {
  const tally = h("p");
  const format = h("select", { id: "format" });
  const usage = (path) => h("p", { class: "muted" }, "Tag any text with ", h("code", {}, `lrtag tag -m ${/\s/.test(path) ? `"${path}"` : path} TEXT`));
  fill(
    root,
    h("section", { class: "card" }, h("h2", {}, "Your annotation"), tally,
      h("p", { class: "muted" }, "To stop, press Ctrl-C in the terminal. The same command goes on from here.")),
    task("model", "The model", "A model for tagging other texts, built from all that you have annotated.",
      null, "Save the model", () => call("save_model"), usage),
    task("export", "The tagged text", "The whole text, with your labels and the model’s guesses for the rest. Guesses are marked as such.",
      [h("label", { for: "format" }, "Format"), format], "Export the text", () => call("export", { suffix: format.value })),
  );

  function onStatus() {
    const { words, gold } = session.status;
    const text = `${counted(words, "word")} so far. Every decision is already in `;
    if (tally.firstChild?.data !== text) fill(tally, text, h("code", {}, gold), ".");
  }

  async function refresh() {
    if (format.options.length) return;
    fill(format, (await call("formats")).map(({ suffix, title }) => h("option", { value: suffix }, `${title} (${suffix})`)));
  }
  onStatus();
  return { refresh, reveal: refresh, onStatus };
}
