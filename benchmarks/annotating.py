"""`annotate`: what its choice of words gains, how honest its estimate is, and how quick it is."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks import tagging
from benchmarks.harness import Bench, Table, with_mean
from benchmarks.workbench import LANGUAGES, sentences, write
from lrtag.data.fields import POS
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.model.tagger import accuracy
from lrtag.runtime.run import Run
from lrtag.workbench.annotation.opening import Inputs, open_session
from lrtag.workbench.annotation.session import Decision, Session
from lrtag.workbench.annotation.worker import Runner

WORDS = 1000
BETWEEN_ROUNDS = 25  # answers; behind a real page there is a round after nearly every one
CHECKED_AT = (100, 250, 500, 750, 1000)
TEXT_WORDS, ANNOTATED, TIMED, CORRECTIONS = 200_000, 2000, 100, 4
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


def answer(session: Session, count: int) -> None:
    """Stand in for the annotator. The text is a training set, whose labels no model gets to see."""
    for _ in range(count):
        focus = session.question()
        word = focus.sentence.words[focus.word]
        passage = session.gold.at(word.ref.start)
        label = session.text.own_labels(passage, POS)[passage.spots[focus.word]]
        session.decide([Decision(word.ref, POS.name, label)])


def simulated(session: Session, test: Path) -> tuple[float, list[tuple[float, float]]]:
    """The finished model's accuracy, and along the way the estimate with the true accuracy."""
    gold, learner, checks = documents.load(Source(test), [POS]).labelled(POS), session.learner, []
    learner.catch_up()
    for words in range(BETWEEN_ROUNDS, WORDS + 1, BETWEEN_ROUNDS):
        answer(session, BETWEEN_ROUNDS)
        learner.catch_up()
        if words in CHECKED_AT:
            true = accuracy(learner.model.head(POS), gold)
            checks.append((100 * learner.progress.curve[-1][1], 100 * true))
    return 100 * accuracy(learner.finished_model().head(POS), gold), checks


def simulation(bench: Bench) -> list[Table]:
    chosen, few, many, checks = [], [], [], []
    for language in LANGUAGES:
        folder, gold = bench.data / "pos" / language, bench.work / f"asked-{language}.conllu"
        pool, raw = bench.plain(folder / "train.conllu.xz"), folder / "raw.txt.xz"
        for stale in (gold, *Path(f"{gold}.session").glob("[mp]*")):  # the backbone can stay
            stale.unlink(missing_ok=True)
        given = Inputs(Source(pool), gold, raw=[Source(raw)])
        with open_session(given, Run(), Runner) as session:
            score, own = simulated(session, folder / "test.conllu.xz")
        chosen.append(score)
        checks.append(own)
        usual = tagging.model(bench, language, "train-1k")
        few.append(tagging.scores(bench, usual, language)[0])
        sample = bench.made(f"4k-{language}.conllu", "lrtag convert {} -o", _sample(bench, pool))
        larger = bench.made(
            f"4k-{language}.lrtag", "lrtag build --gold {} --raw {} -o", sample, raw
        )
        many.append(tagging.scores(bench, larger, language)[0])
    gains = [
        ["Words", *LANGUAGES, "mean"],
        with_mean("1,000 in random sentences", few),
        with_mean("4,000 in random sentences", many),
        with_mean("**1,000 chosen by `annotate`**", chosen),
        with_mean("gain over 1,000 random", [a - b for a, b in zip(chosen, few, strict=True)]),
    ]
    honesty = [["Estimated / true accuracy", *LANGUAGES, "mean error"]]
    for words, pairs in zip(CHECKED_AT, zip(*checks, strict=True), strict=True):
        error = mean(abs(estimate - true) for estimate, true in pairs)
        honesty.append(
            [f"{words:,} words", *(f"{a:.1f} / {b:.1f}" for a, b in pairs), f"{error:.1f}"]
        )
    return [gains, honesty]


def _sample(bench: Bench, pool: Path) -> Path:
    rows, kept, words = sentences(pool), [], 0
    for number in np.random.default_rng(0).permutation(len(rows)):
        if words < 4 * WORDS:
            kept.append(rows[number])
            words += sum(row[0].isdigit() for row in rows[number])
    write(bench.work / "sample.conllu", kept)
    return bench.work / "sample.conllu"


def _long_text(bench: Bench) -> None:
    """French, of which 2,000 sentences have one annotated word each: the costliest kind of gold."""
    folder, rng = bench.data / "pos" / "fra", np.random.default_rng(0)
    rows = sentences(bench.plain(folder / "train.conllu.xz"))[:ANNOTATED]
    lines = []
    for block in rows:
        words = [row for row in block if row[0].isdigit()]
        lines.append(" ".join(row[1].replace(" ", "") for row in words))
        kept = words[rng.integers(len(words))]
        block[:] = [[*r[:2], "_", r[3] if r is kept else "_", *"______"] for r in words]
    count = sum(map(len, rows))
    with open(bench.plain(folder / "raw.txt.xz"), encoding="utf-8") as raw:
        while count < TEXT_WORDS:
            lines.append(next(raw).strip())
            count += len(lines[-1].split())
    (bench.work / "long.txt").write_text("\n".join(lines) + "\n", "utf-8")
    shutil.rmtree(bench.work / "long.conllu.session", ignore_errors=True)
    write(bench.work / "long.conllu", rows)


# Press a key; give the milliseconds until the next word has been painted.
PRESS = """async (key) => {
  const [main, started] = [document.querySelector("main"), performance.now()];
  const done = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!main.ariaBusy) resolve(observer.disconnect());
  }).observe(main, { attributes: true }));
  document.querySelector("#label-box").dispatchEvent(new KeyboardEvent("keydown", { key }));
  await done;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - started;
}"""
STATUS = "async () => (await fetch('api/status', { method: 'POST', body: '{}' })).json()"


def _wait_for(page: Page, condition: Callable[[dict], bool]) -> None:
    deadline = time.monotonic() + 600
    while not condition(status := page.evaluate(STATUS)):
        if status["training_fault"] or time.monotonic() > deadline:
            sys.exit(f"annotate is stuck: {status['training_fault']} {status['activity']}")
        time.sleep(0.1)


def _correction(page: Page) -> float:
    """At the worst moment: a round has just begun without it."""
    page.evaluate(PRESS, "1")
    started = time.perf_counter()
    page.evaluate(PRESS, "2")
    revision = page.evaluate(STATUS)["revision"]
    _wait_for(page, lambda status: status["learned"] >= revision)
    return time.perf_counter() - started


def latency(bench: Bench) -> list[Table]:
    """In Chromium and from a cold start, so that pretraining and then a build run behind it all."""
    _long_text(bench)
    command = [sys.executable, "-m", "lrtag", "annotate", "long.txt", "-o", "long.conllu"]
    options = {"cwd": bench.work, "env": bench.environment, "stdout": subprocess.PIPE, "text": True}
    waits, delays = [], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, started = browser.new_page(), time.perf_counter()
        with subprocess.Popen([*command, "--no-open", "-q"], **options) as process:
            try:
                page.goto(process.stdout.readline().strip())
                page.wait_for_selector("mark")
                ready = time.perf_counter() - started
                for stage in ("pretraining", "building"):
                    _wait_for(page, lambda status, stage=stage: stage in status["activity"])
                    for number in range(TIMED // 2):
                        waits.append(page.evaluate(PRESS, "12"[number % 3 == 0]))
                        time.sleep(0.1)
                    delays += [_correction(page) for _ in range(CORRECTIONS // 2)]
            finally:
                process.terminate()
    return [
        [
            [f"{TEXT_WORDS:,} words, {ANNOTATED:,} of them annotated", "measured"],
            ["from the command to the first word", f"{ready:.1f} s"],
            ["from a key to the next word, median", f"{np.median(waits):.0f} ms"],
            ["the same, 95th percentile", f"{np.percentile(waits, 95):.0f} ms"],
            ["from a correction to a model that has learned it, at worst", f"{max(delays):.1f} s"],
        ]
    ]
