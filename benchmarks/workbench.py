"""Choosing what to annotate, and finding mistakes."""

import json
import random
from pathlib import Path

from benchmarks import tagging
from benchmarks.harness import Bench, Table, with_mean

LANGUAGES = ["gsw", "fra", "wol", "sme"]
ROUNDS, WORDS = 5, 200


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
