// Talking to the server, and showing how the session stands.

import { button, counted, fill, h, percent } from "./dom.js";

const UNREACHABLE =
  "lrtag is not answering. All that was shown as saved is in the file. If the command has " +
  "stopped, run it again and open the new address that it prints.";
const ACTIVITIES = {
  pretraining: "Studying the raw text",
  building: "Retraining",
  learning: "Learning from your answers",
};
const part = (id) => document.getElementById(id);

export const session = { status: null, onOutsideChange() {}, onStatus() {} };
const main = document.querySelector("main");
let isUnsaved = false;
let noticesSeen = 0;

export async function call(name, values = {}) {
  let response, answer;
  try {
    response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(values) });
    answer = await response.text();
  } catch {
    throw Object.assign(new Error(UNREACHABLE), { status: 0 });
  }
  if (response.ok) return JSON.parse(answer);
  const isOurs = response.headers.get("content-type") === "application/json";
  const fault = response.status === 403 ? answer : "lrtag failed. Its terminal shows why.";
  throw Object.assign(new Error(isOurs ? JSON.parse(answer).error : fault), { status: response.status });
}

/** Show one message for each `key`; an empty one removes it. */
export function banner(key, message, { isFault = true, action } = {}) {
  const old = part(`banner-${key}`);
  if (old?.dataset.message === message) return;
  old?.remove();
  if (!message) return;
  const attributes = { id: `banner-${key}`, class: isFault ? "fault" : "notice", "data-message": message };
  part("banners").append(h("div", attributes, h("p", {}, message), action));
}

function dismissible(key, message, isFault) {
  banner(key, message, { isFault, action: button("Dismiss", () => banner(key, "")) });
}

/** Send a decision, and call `then` once it is on disk. `refresh` shows the word anew.
 *  Until then further decisions are ignored: they would be about a word that is not yet shown. */
export async function save(name, values, then, refresh) {
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  isUnsaved = true;
  fill(part("saved"), "Saving…");
  try {
    const done = await call(name, values);
    isUnsaved = false;
    banner("save", "");
    const verb = name === "undo" ? "Undone" : "Saved";
    fill(part("saved"), h("b", {}, verb), " ", h("bdi", {}, done.summary));
    await attempt(() => then(done));
  } catch (error) {
    fill(part("saved"), h("b", { class: "unsaved" }, "Not saved"));
    isUnsaved = ![409, 422].includes(error.status);
    banner("save", "");
    if (isUnsaved) {
      const action = button("Try again", () => save(name, values, then, refresh));
      banner("file", "");
      banner("server", "");
      banner("save", `Not saved. ${error.message.replace(" and run again", "")}`, { action });
    } else {
      dismissible("save", error.message, true);
      if (error.status === 409) await attempt(refresh);
    }
  } finally {
    main.ariaBusy = null;
  }
  poll();
}

/** For requests that change nothing. */
export async function attempt(request) {
  try {
    await request();
  } catch (error) {
    if (error.status === undefined) throw error;
    banner("server", error.message);
  }
}

export async function poll() {
  let status;
  try {
    status = await call("status");
  } catch (error) {
    return banner("server", isUnsaved ? "" : error.message);
  }
  banner("server", "");
  if (status.revision < session.status?.revision) return;
  session.status = status;
  show(status);
  if (status.notices.length > noticesSeen) {
    noticesSeen = status.notices.length;
    dismissible("outside", status.notices.at(-1), false);
    session.onOutsideChange();
  }
  session.onStatus();
}

function show(status) {
  const name = status.text.split(/[\\/]/).at(-1);
  const estimate = status.curve.at(-1)?.[1];
  const activity = Object.keys(ACTIVITIES).find((own) => status.activity.includes(own));
  const resting = status.has_model ? "The guesses are up to date" : "Guesses begin with your first label";
  document.title = `${name} · lrtag annotate`;
  fill(part("text-name"), name);
  fill(part("tally"), h("b", {}, counted(status.words, "word")), estimate && ` · about ${percent(estimate)} accurate`);
  fill(part("learner"), activity ? `${ACTIVITIES[activity]}…` : resting);
  part("learner").className = activity ? "busy" : "";
  part("undo").disabled = !status.undoable;
  part("undo").title = status.undoable ?? "";
  if (!part("saved").hasChildNodes()) {
    fill(part("saved"), "Decisions are saved in ", h("bdi", {}, status.gold));
  }
  const file = `Nothing can be saved until the file is mended. ${status.file_fault}`;
  banner("file", status.file_fault && !isUnsaved ? file : "");
  const training =
    `The model could not learn: ${status.training_fault} ` +
    "Your decisions are still saved, and it will try again shortly.";
  banner("training", status.training_fault && training);
}

addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
