"""`build --field all` beside UDPipe 1, and what the other columns and a rebuild cost."""

import shlex
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.harness import Bench, Table, word_rows

LANGUAGES = ["sme", "wol", "hun", "tur", "gla"]
COLUMNS = {"UPOS": 3, "XPOS": 4, "FEATS": 5, "Lemma": 2}
PEER = "python -m benchmarks.peers.udpipe_columns"


def file(bench: Bench, language: str, name: str) -> Path:
    return bench.plain(bench.data / "ud" / language / f"{name}.conllu.xz")


def raw_text(bench: Bench, language: str) -> Path:
    """A large text where there is one, and otherwise the words of the full training set."""
    large = bench.data / "pos" / language / "raw.txt.xz"
    if large.exists():
        return bench.plain(large)
    return bench.made(
        f"{language}.txt", "lrtag convert --to text {} -o", file(bench, language, "train")
    )


def building(bench: Bench, language: str, gold: Path, field: str = "all") -> str:
    files = (shlex.quote(str(path)) for path in (gold, raw_text(bench, language)))
    return "lrtag build --gold {} --raw {} --field {} -o".format(*files, field)


def scores(bench: Bench, language: str, tagging: str, model: object) -> dict[str, float]:
    """The accuracy of each column that the test set has, with FEATS matched whole."""
    test = file(bench, language, "test")
    bench.run(tagging + " {} {} > pred.conllu", model, test)
    pairs = list(zip(word_rows(test), word_rows(bench.work / "pred.conllu"), strict=True))
    return {
        name: 100 * mean(wanted[number] == found[number] for wanted, found in pairs)
        for name, number in COLUMNS.items()
        if any(wanted[number] != "_" for wanted, _ in pairs)
    }


def ours(bench: Bench, language: str, size: str) -> dict[str, float]:
    line = building(bench, language, file(bench, language, size))
    return scores(bench, language, "lrtag tag -m", bench.made(f"all-{language}-{size}.lrtag", line))


def theirs(bench: Bench, language: str, size: str) -> dict[str, float]:
    model = bench.work / f"udpipe-{language}-{size}.tagger"
    if not model.exists():
        bench.run(PEER + " train {} {}", model, file(bench, language, size))
    return scores(bench, language, PEER + " tag", model)


def accuracy(bench: Bench) -> list[Table]:
    tables = []
    for size, title in (("train-2k", "2,000 words"), ("train", "full sets")):
        results = {
            name: list(map(partial(measure, bench, size=size), LANGUAGES))
            for name, measure in (("**lrtag**", ours), ("UDPipe 1", theirs))
        }
        table = [[title, *LANGUAGES, "mean"]]
        for column in COLUMNS:
            for name, found in results.items():
                cells = [f"{own[column]:.1f}" if column in own else "" for own in found]
                average = mean(own[column] for own in found if column in own)
                table.append([f"{column}, {name}", *cells, f"{average:.1f}"])
        tables.append(table)
    return tables


def speed(bench: Bench) -> list[Table]:
    costs = [["seconds", "`upos`", "`all`", "ratio"]]
    rebuilds = [["2,000 words, `all`", "seconds", *COLUMNS]]
    for language in ("wol", "tur"):
        gold = file(bench, language, "train-2k")
        text = bench.made(
            f"{language}-long.txt", "cat {} {} {} {} >", *[raw_text(bench, language)] * 4
        )
        builds, taggings = [], []
        for field in ("upos", "all"):
            builds.append(
                bench.run(building(bench, language, gold, field) + " timed.lrtag").seconds
            )
            taggings.append(
                bench.best_of(2, "lrtag tag -m timed.lrtag {} > /dev/null", text).seconds
            )
        words = f"`tag`, {len(text.read_text().split()) // 1000}k words"
        for name, (alone, whole) in (("`build`", builds), (words, taggings)):
            times = f"{alone:.1f}", f"{whole:.1f}", f"{whole / alone:.2f}"
            costs.append([f"{language}, {name}", *times])

        sentences, earlier = gold.read_text().split("\n\n"), bench.work / "earlier.conllu"
        earlier.write_text("\n\n".join(sentences[: len(sentences) * 3 // 4]) + "\n\n")
        bench.run(building(bench, language, earlier) + " earlier.lrtag")
        again = bench.run("lrtag build --init earlier.lrtag --gold {} -o rebuilt.lrtag", gold)
        for name, model, seconds in (
            ("`build`", "timed", builds[1]),
            ("`build --init`", "rebuilt", again.seconds),
        ):
            found = scores(bench, language, "lrtag tag -m", f"{model}.lrtag")
            rebuilds.append(
                [f"{language}, {name}", f"{seconds:.1f}", *(f"{found[c]:.1f}" for c in COLUMNS)]
            )
    return [costs, rebuilds]
