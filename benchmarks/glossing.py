"""Glossing on the SIGMORPHON 2023 languages, with every space-separated token counted."""

from pathlib import Path

from benchmarks.harness import Bench, Table, with_mean

LANGUAGES = ("lez", "ddo", "usp")
# What the text to be glossed comes with: its morphs, and its translation.
INPUTS = {
    "words and translation": (False, True),
    "words alone": (False, False),
    "morphs and translation": (True, True),
    "morphs alone": (True, False),
}


def _conllu(path: Path, target: Path, morphs: bool, translation: bool, glosses: bool) -> Path:
    """The task's own tokens, which keep any punctuation that is joined to them."""
    lines = []
    for record in path.read_text("utf-8").strip().split("\n\n"):
        tiers = {line[1]: line[2:].strip() for line in record.strip().split("\n")}
        lines += [f"# translation = {tiers.get('l', '')}"] * translation
        words = zip(*(tiers[tier].split() for tier in "tmg"), strict=True)
        for number, (form, segmented, glossed) in enumerate(words, 1):
            misc = [f"MSeg={segmented}"] * morphs + [f"MGloss={glossed}"] * glosses
            lines.append("\t".join([str(number), form, *"_" * 7, "|".join(misc) or "_"]))
        lines.append("")
    target.write_text("\n".join(lines) + "\n", "utf-8")
    return target


def accuracy(bench: Bench, part: str = "test") -> list[Table]:
    costs, scores = [], {name: [] for name in INPUTS}
    for language in LANGUAGES:
        folder, model = bench.data / "igt" / language, f"{language}-gloss.lrtag"
        line = "lrtag build --gold {} --field gloss --threads 2 -o {}"
        costs.append(bench.run(line, folder / "train.txt.xz", model))
        plain = bench.plain(folder / f"{part}.txt.xz")
        gold = _conllu(plain, bench.work / "glossed.conllu", True, True, glosses=True)
        for name, given in INPUTS.items():
            text = _conllu(plain, bench.work / "unglossed.conllu", *given, glosses=False)
            bench.run("lrtag tag -m {} {} > guessed.conllu", model, text)
            scores[name].append(bench.score("{} guessed.conllu --field gloss", gold))
    tables = [
        [
            [f"{title}, given", *LANGUAGES, "mean"],
            *(with_mean(name, (100 * x[key] for x in own)) for name, own in scores.items()),
        ]
        for title, key in (
            ("Word accuracy", "accuracy"),
            ("Morpheme accuracy", "morpheme_accuracy"),
        )
    ]
    seconds, mebibytes = zip(*costs, strict=True)
    building = [with_mean("seconds", seconds, 0), with_mean("MiB", mebibytes, 0)]
    return [*tables, [["Building", *LANGUAGES, "mean"], *building]]


def on_dev(bench: Bench) -> list[Table]:
    """The files on which the settings were chosen."""
    return accuracy(bench, "dev")
