"""`annotate`: what its choice of words gains, how honest its estimate is, and how quick it is."""

import http.client
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import numpy as np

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
TEXT_WORDS, ANNOTATED, TIMED, CORRECTIONS = 200_000, 2000, 150, 4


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
            true = accuracy(learner.round.model.head(POS), gold)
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


class Page:
    """The requests that the page makes."""

    def __init__(self, address: str) -> None:
        self.url = urlsplit(address.strip())
        self.connection = http.client.HTTPConnection(self.url.netloc)

    def __call__(self, name: str, **values: object):
        origin = {"Origin": f"http://{self.url.netloc}"}
        self.connection.request("POST", f"{self.url.path}api/{name}", json.dumps(values), origin)
        response = self.connection.getresponse()
        assert response.status == 200, response.read()
        return json.loads(response.read())

    def decide(self, focus: dict, choice: int = 0) -> dict:
        word = focus["sentence"]["words"][focus["word"]]
        labels = [own["label"] for own in word["choices"]["upos"]] or ["NOUN"]
        label = labels[min(choice, len(labels) - 1)]
        done = self("decide", decisions=[{"ref": word["ref"], "field": "upos", "label": label}])
        return self("question", stay=done["start"], word=done["word"])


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


def latency(bench: Bench) -> list[Table]:
    """From a cold start, so that pretraining and then a full build run behind all that is timed."""
    _long_text(bench)
    command = [sys.executable, "-m", "lrtag", "annotate", "long.txt", "-o", "long.conllu"]
    options = {"cwd": bench.work, "env": bench.environment, "stdout": subprocess.PIPE, "text": True}
    started = time.perf_counter()
    with subprocess.Popen([*command, "--no-open", "-q"], **options) as process:
        try:
            page = Page(process.stdout.readline())
            page("status")
            focus = page("question")
            ready, waits, delays, seen = time.perf_counter() - started, [], [], set()
            for stage in ("pretraining", "building"):
                while stage not in (activity := page("status")["activity"]):
                    time.sleep(0.2)
                for number in range(TIMED // 2):
                    started = time.perf_counter()
                    focus = page.decide(focus, choice=number % 5 == 0)
                    waits.append(time.perf_counter() - started)
                    seen.update(activity := page("status")["activity"])
                    time.sleep(0.03)
                for _ in range(CORRECTIONS // 2):
                    # The worst moment: a round has just begun without this correction.
                    focus, started = page.decide(focus), time.perf_counter()
                    focus, revision = page.decide(focus, choice=1), page("status")["revision"]
                    while page("status")["learned"] < revision:
                        time.sleep(0.1)
                    delays.append(time.perf_counter() - started)
            assert {"pretraining", "learning"} <= seen, activity
        finally:
            process.terminate()
    return [
        [
            [f"{TEXT_WORDS:,} words, {ANNOTATED:,} of them annotated", "measured"],
            ["from the command to the first word", f"{ready:.1f} s"],
            [
                "saving a decision and getting the next word, median",
                f"{1e3 * np.median(waits):.0f} ms",
            ],
            ["the same, 95th percentile", f"{1e3 * np.percentile(waits, 95):.0f} ms"],
            ["from a correction to a model that has learned it, at worst", f"{max(delays):.1f} s"],
        ]
    ]
