"""Words and sentences from running text, beside UDPipe 1."""

import re
from pathlib import Path

from benchmarks import tagging
from benchmarks.harness import Bench, Table, with_mean, word_rows
from benchmarks.workbench import sentences

LANGUAGES = ["zho", "vie", "cop", "tur", "gla", "wol", "hun", "sme"]
PUBLISHED = {
    "UDPipe 2, published": [90.3, 86.1, 75.4, 97.3, 97.4, 99.2, 99.9, 99.9],
    "Stanza, published": [92.8, 88.0, 88.6, 97.8, 98.9, 99.4, 99.9, 99.7],
}
MEASURES = ["Words", "Sentences", "UPOS"]
UDPIPE = "python -m benchmarks.peers.udpipe_tokenizer"
TIMED = {"hun": "Hungarian", "zho": "Chinese"}


def _file(bench: Bench, language: str, name: str) -> Path:
    return bench.plain(bench.data / "ud" / language / f"{name}.xz")


def _scores(bench: Bench, tagger: str, model: Path, language: str) -> dict[str, float]:
    bench.run(f"{tagger} {{}} {{}} > pred.conllu", model, _file(bench, language, "test.txt"))
    score = bench.score("--field all {} pred.conllu", _file(bench, language, "test.conllu"))
    return {name: 100 * score[name]["f1"] for name in MEASURES}


def _model(bench: Bench, language: str, size: str, raw: Path | None = None) -> Path:
    name, gold = f"text-{language}-{size}", _file(bench, language, f"{size}.conllu")
    if raw:
        return bench.made(f"{name}-raw.lrtag", "lrtag build --gold {} --raw {} -o", gold, raw)
    return bench.made(f"{name}.lrtag", "lrtag build --gold {} -o", gold)


def _ours(bench: Bench, language: str, size: str, raw: Path | None = None) -> dict[str, float]:
    return _scores(bench, "lrtag tag --tokenize -m", _model(bench, language, size, raw), language)


def _udpipe(bench: Bench, language: str) -> Path:
    model = bench.work / f"udpipe-2k-{language}.udpipe"
    if not model.exists():  # each takes minutes
        bench.run(f"{UDPIPE} train {{}} {{}}", model, _file(bench, language, "train-2k.conllu"))
    return model


def accuracy(bench: Bench) -> list[Table]:
    """From the whole of each training set."""
    ours = [_ours(bench, language, "train") for language in LANGUAGES]
    rows = [with_mean(name, values) for name, values in PUBLISHED.items()]
    rows += [with_mean("lrtag", (score["Words"] for score in ours), 2)]
    rows += [with_mean("lrtag, sentences", (score["Sentences"] for score in ours))]
    return [[["Word F1", *LANGUAGES, "mean"], *rows]]


def from_little(bench: Bench) -> list[Table]:
    """From 2,000 words, and with the text of the whole training set as raw text."""
    ours = [_ours(bench, language, "train-2k") for language in LANGUAGES]
    theirs = [_scores(bench, f"{UDPIPE} tag", _udpipe(bench, name), name) for name in LANGUAGES]
    table = [["F1 from 2,000 words", *LANGUAGES, "mean"]]
    for measure in MEASURES:
        for system, scores in (("UDPipe 1", theirs), ("lrtag", ours)):
            table.append(with_mean(f"{measure}: {system}", (score[measure] for score in scores)))
    helped = [["With raw text", *MEASURES]]
    for language in LANGUAGES[:3]:
        gold, raw = _file(bench, language, "train.conllu"), bench.work / f"{language}-raw.txt"
        raw.write_text("".join(re.findall("(?m)^# text = (.*\n)", gold.read_text())))
        score = _ours(bench, language, "train-2k", raw)
        helped.append([language, *(f"{score[measure]:.1f}" for measure in MEASURES)])
    return [table, helped]


def respaced(tokens: str) -> str:
    """Tokenised French with the spacing of ordinary prose."""
    text = re.sub(r" (?=[,.)\]…]( |$)|\.\.\.|-[^\W\d])", "", tokens, flags=re.MULTILINE)
    text = re.sub(r"(?<=[(\[]) |(?<=\w['’]) ", "", text)
    return re.sub(r'" ([^"\n]*) "', r'"\1"', text)


def french(bench: Bench) -> list[Table]:
    """From a gold that records no spacing."""
    test, lines = bench.plain(bench.data / "pos" / "fra" / "test.conllu.xz"), []
    for rows in sentences(test):
        ranges = [row[0].split("-") for row in rows if len(row) == 10 and "-" in row[0]]
        inside = {str(n) for first, last in ranges for n in range(int(first), int(last) + 1)}
        lines.append(" ".join(row[1] for row in rows if len(row) == 10 and row[0] not in inside))
    (bench.work / "prose.txt").write_text(respaced("\n".join(lines) + "\n"))
    model = tagging.model(bench, "fra", "train")
    bench.run("lrtag tag --tokenize -m {} prose.txt > pred.conllu", model)
    score = bench.score("--field all {} pred.conllu", test)
    rows = [[name, f"{100 * score[name]['f1']:.2f}"] for name in ("Words", "UPOS")]
    return [[["French test set, `tag --tokenize`", "F1"], *rows]]


def speed(bench: Bench) -> list[Table]:
    """Whole processes that write CoNLL-U, each on one core. The test text is repeated."""
    table = [["One core", "words", "UDPipe 1, s", "lrtag, s", "ratio", "lrtag, MiB"]]
    growth = [["One long line", "200,000 words", "2 million words"]]
    for language, name in TIMED.items():
        text = _file(bench, language, "test.txt").read_text().strip()
        copies = 200_000 // len(word_rows(_file(bench, language, "test.conllu"))) + 1
        line = "lrtag tokenize --threads 1 -m {} long.txt > long.conllu"
        model, costs = _model(bench, language, "train-2k"), []
        for count, gap in ((copies, " "), (10 * copies, " "), (10 * copies, "\n\n")):
            (bench.work / "long.txt").write_text(gap.join([text] * count) + "\n")
            costs.append(bench.best_of(2, line, model))
        *on_a_line, ours = costs
        growth.append([name, *(f"{c.seconds:.1f} s, {c.mebibytes:.0f} MiB" for c in on_a_line)])
        peer = bench.run(f"{UDPIPE} tokenize {{}} long.txt > /dev/null", _udpipe(bench, language))
        words = len(word_rows(bench.work / "long.conllu"))
        times = f"{peer.seconds:.1f}", f"{ours.seconds:.1f}", f"{peer.seconds / ours.seconds:.1f}x"
        table.append([name, f"{words / 1e6:.1f}M", *times, f"{ours.mebibytes:.0f}"])
    return [table, growth]
