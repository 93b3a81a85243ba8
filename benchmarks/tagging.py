"""`build` and `tag` beside CRFsuite and UDPipe 1."""

import shlex
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Table, with_mean, word_rows

LANGUAGES = ["gsw", "mlg", "fra", "wol", "yor", "sme", "kaz"]
PEERS = {"UDPipe 1": "udpipe", "CRFsuite": "crfsuite"}
ENCODER = "FacebookAI/xlm-roberta-base"
TIMED_BUILDS = {
    "Alsatian: 1k annotated, 0.7M raw words": ("gsw", "train-1k"),
    "North Sami: 17k annotated, 2M raw": ("sme", "train"),
    "French: 50k annotated, 2M raw": ("fra", "train"),
}


def field_of(language: str) -> str:
    return "xpos" if language == "mlg" else "upos"


def peer_accuracy(bench: Bench, peer: str, language: str, size: str) -> float:
    folder, field = bench.data / "pos" / language, field_of(language)
    train, test = (bench.plain(folder / f"{name}.conllu.xz") for name in (size, "test"))
    model, result = f"{language}-{size}.{peer}", f"{peer}.conllu"
    bench.run(f"python -m benchmarks.peers.{peer} train {{}} {{}} {{}}", model, train, field)
    bench.run(
        f"python -m benchmarks.peers.{peer} tag {{}} {{}} {{}} > {result}", model, test, field
    )
    return bench.accuracy(test, result, field)


def building(bench: Bench, language: str, size: str) -> str:
    folder = bench.data / "pos" / language
    gold, raw = (shlex.quote(str(folder / name)) for name in (f"{size}.conllu.xz", "raw.txt.xz"))
    return f"lrtag build --gold {gold} --raw {raw} --field {field_of(language)}"


def model(bench: Bench, language: str, size: str) -> Path:
    return bench.made(f"{language}-{size}.lrtag", building(bench, language, size) + " -o")


def scores(bench: Bench, tagger: object, language: str) -> tuple[float, float]:
    """Accuracy, and the expected calibration error over ten bins of equal width."""
    test, field = bench.plain(bench.data / "pos" / language / "test.conllu.xz"), field_of(language)
    bench.run("lrtag tag -m {} {} --confidence > pred.conllu", tagger, test)
    gaps, predicted = [0.0] * 10, word_rows(bench.work / "pred.conllu")
    for wanted, given in zip(word_rows(test), predicted, strict=True):
        confidence = float(given[9].rpartition("=")[2])
        gaps[min(9, int(10 * confidence))] += confidence - (wanted[3:5] == given[3:5])
    return bench.accuracy(test, "pred.conllu", field), sum(map(abs, gaps)) / len(predicted)


def accuracy(bench: Bench) -> list[Table]:
    tables = []
    for size, languages in (("train-1k", LANGUAGES), ("train", LANGUAGES[:-1])):
        table = [["1,000 words" if size == "train-1k" else "full sets", *languages, "mean"]]
        ours = [scores(bench, model(bench, language, size), language) for language in languages]
        for name, peer in PEERS.items():
            measure = partial(peer_accuracy, bench, peer)
            theirs = [
                bench.remembered(f"{peer}-{language}-{size}", partial(measure, language, size))
                for language in languages
            ]
            table.append(with_mean(name, theirs))
        table.append(with_mean("**lrtag**", [right for right, _ in ours]))
        table.append(with_mean("lrtag's calibration error", [error for _, error in ours], 3))
        tables.append(table)
    return tables


def alsatian(bench: Bench) -> list[Table]:
    folder = bench.data / "pos" / "gsw"
    files = (folder / name for name in ("train.conllu.xz", "test.conllu.xz", "raw.txt.xz"))
    bench.run("lrtag curve --gold {} --gold {} --raw {} --folds 5 > folds.tsv", *files)
    *_, right, spread, _ = (bench.work / "folds.tsv").read_text().split()
    row = ["**lrtag**", *(f"{100 * float(number):.1f}" for number in (right, spread))]
    return [[["Alsatian, five folds", "accuracy", "standard deviation"], row]]


def encoder(bench: Bench) -> list[Table]:
    alone, taught, seconds = [], [], []
    for language in LANGUAGES:
        alone.append(scores(bench, model(bench, language, "train-1k"), language)[0])
        line = building(bench, language, "train-1k") + " --encoder {} --threads 1 -o taught.lrtag"
        seconds.append(bench.run(line, ENCODER).seconds)
        taught.append(scores(bench, "taught.lrtag", language)[0])
    gains = [after - before for before, after in zip(alone, taught, strict=True)]
    rows = [with_mean("with XLM-R", taught), with_mean("gain", gains)]
    return [[["1,000 words", *LANGUAGES, "mean"], *rows, with_mean("seconds", seconds, 0)]]


def speed(bench: Bench) -> list[Table]:
    builds = [["`build`", "seconds", "peak MiB"]]
    for name, (language, size) in TIMED_BUILDS.items():
        line = building(bench, language, size) + " -o {}"
        seconds, memory = bench.run(line, f"{language}-{size}.lrtag")
        builds.append([name, f"{seconds:.0f}", f"{memory:.0f}"])

    french = bench.data / "pos" / "fra"
    peer_accuracy(bench, "crfsuite", "fra", "train")
    ours = "lrtag tag -m fra-train.lrtag {} > /dev/null"
    theirs = "python -m benchmarks.peers.crfsuite tag fra-train.crfsuite {} upos > /dev/null"
    raw = bench.plain(french / "raw.txt.xz")
    inputs = {
        "French text, 2M words": raw,
        "The same as CoNLL-U": bench.made("raw.conllu", "lrtag convert {} -o", raw),
        "French test set, 10k words": bench.plain(french / "test.conllu.xz"),
    }
    table = [["`tag`", "CRFsuite, s", "lrtag, s", "ratio", "lrtag, peak MiB"]]
    for name, file in inputs.items():
        peer, (seconds, memory) = (bench.best_of(2, line, file) for line in (theirs, ours))
        times = f"{peer.seconds:.2f}", f"{seconds:.2f}", f"{peer.seconds / seconds:.1f}x"
        table.append([name, *times, f"{memory:.0f}"])
    seconds, memory = bench.run("cat {} | " + ours, bench.tenfold(raw), "-")
    table.append(["French text, 20M words, piped", "", f"{seconds:.2f}", "", f"{memory:.0f}"])
    return [builds, table]
