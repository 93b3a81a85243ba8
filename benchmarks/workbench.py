"""Choosing what to annotate, finding mistakes, and tokenising."""

import json
import random
import re
from pathlib import Path

from benchmarks import tagging
from benchmarks.harness import Bench, Table, with_mean, word_rows

LANGUAGES = ["gsw", "fra", "wol", "sme"]
ROUNDS, WORDS = 5, 200
PARSE = "import conllu, sys; sum(1 for _ in conllu.parse_incr(open(sys.argv[1])))"


def sentences(path: Path) -> list[list[list[str]]]:
    blocks = path.read_text().split("\n\n")[:-1]
    return [[line.split("\t") for line in block.split("\n")] for block in blocks]


def write(path: Path, rows: list[list[list[str]]]) -> None:
    path.write_text("".join("\n".join(map("\t".join, block)) + "\n\n" for block in rows))


def annotate(asked: Path, gold: Path) -> None:
    """Stand in for the annotator: the marked words get their gold tags."""

    def forms(rows: list[list[str]]) -> tuple[str, ...]:
        return tuple(row[1] for row in rows if len(row) == 10)

    answers = {forms(rows): [row for row in rows if len(row) == 10] for rows in sentences(gold)}
    filled = sentences(asked)
    for rows in filled:
        for row, answer in zip(
            (r for r in rows if len(r) == 10), answers[forms(rows)], strict=True
        ):
            row[3] = answer[3] if "Annotate=Yes" in row[9] else "_"
    write(asked, filled)


def selection(bench: Bench) -> list[Table]:
    at_random, chosen = [], []
    for language in LANGUAGES:
        folder, rounds = bench.data / "pos" / language, ""
        pool = bench.plain(folder / "train.conllu.xz")
        for number in range(ROUNDS):
            known = "-m chosen.lrtag" + rounds.format(option="--exclude") if number else ""
            bench.run(f"lrtag select {known} {{}} --words {WORDS} -o round{number}.conllu", pool)
            annotate(bench.work / f"round{number}.conllu", pool)
            rounds += f" {{option}} round{number}.conllu"
            gold = rounds.format(option="--gold")
            bench.run(f"lrtag build {gold} --raw {{}} -o chosen.lrtag", folder / "raw.txt.xz")
        chosen.append(tagging.scores(bench, "chosen.lrtag", language)[0])
        usual = tagging.model(bench, language, "train-1k")
        at_random.append(tagging.scores(bench, usual, language)[0])
    gains = [after - before for before, after in zip(at_random, chosen, strict=True)]
    rows = [with_mean("chosen by `select`", chosen), with_mean("gain over random sentences", gains)]
    return [[["1,000 words", *LANGUAGES, "mean"], *rows]]


def suspects(bench: Bench) -> list[Table]:
    folder, rng = bench.data / "pos" / "gsw", random.Random(0)
    rows = sentences(bench.plain(folder / "train.conllu.xz"))
    lines = [row for block in rows for row in [*block, [""]]]
    words = [number for number, row in enumerate(lines) if row[0].isdigit()]
    tags, spoilt = sorted({lines[n][3] for n in words}), rng.sample(words, len(words) // 50)
    for number in spoilt:
        lines[number][3] = rng.choice([tag for tag in tags if tag != lines[number][3]])
    write(bench.work / "spoilt.conllu", rows)
    table = [["Alsatian, 2% of tags changed", "changed tags among as many suspects"]]
    for name, option in (("`check --suspects`", ""), ("with `--raw`", "--raw {0}")):
        line = f"lrtag check spoilt.conllu --suspects --json --top {len(spoilt)} {option} > found"
        bench.run(line, folder / "raw.txt.xz")
        found = json.loads((bench.work / "found").read_text())["suspects"]
        share = len({suspect["line"] - 1 for suspect in found} & set(spoilt)) / len(spoilt)
        table.append([name, f"{100 * share:.1f}%"])
    return [table]


def respaced(tokens: str) -> str:
    """Tokenised French with the spacing of ordinary prose."""
    text = re.sub(r" (?=[,.)\]…]( |$)|\.\.\.|-[^\W\d])", "", tokens, flags=re.MULTILINE)
    text = re.sub(r"(?<=[(\[]) |(?<=\w['’]) ", "", text)
    return re.sub(r'" ([^"\n]*) "', r'"\1"', text)


def tokenizing(bench: Bench) -> list[Table]:
    folder, model = bench.data / "pos" / "fra", tagging.model(bench, "fra", "train")
    test, lines = bench.plain(folder / "test.conllu.xz"), []
    for rows in sentences(test):
        ranges = [row[0].split("-") for row in rows if len(row) == 10 and "-" in row[0]]
        inside = {str(n) for first, last in ranges for n in range(int(first), int(last) + 1)}
        lines.append(" ".join(row[1] for row in rows if len(row) == 10 and row[0] not in inside))
    (bench.work / "prose.txt").write_text(respaced("\n".join(lines) + "\n"))
    bench.run("lrtag tag --tokenize -m {} prose.txt > pred.conllu", model)
    score = bench.score("{} pred.conllu", test)
    rows = [
        [name, f"{100 * value:.2f}"]
        for name, value in (
            ("words", score["segmentation"]["words"]["f1"]),
            ("tagged words", score["accuracy"]),
        )
    ]

    (bench.work / "long.txt").write_text(respaced(bench.plain(folder / "raw.txt.xz").read_text()))
    ours = bench.best_of(2, "lrtag tokenize long.txt > long.conllu").seconds
    peer = bench.run("python -c {} long.conllu", PARSE).seconds
    words = len(word_rows(bench.work / "long.conllu"))
    header = ["French prose", "`conllu` parsing, s", "`tokenize`, s", "ratio"]
    times = [f"{words / 1e6:.1f}M words", f"{peer:.1f}", f"{ours:.1f}", f"{peer / ours:.1f}x"]
    return [[["French test set, `tag --tokenize`", "F1"], *rows], [header, times]]
