"""Taggers from a related language's treebank, alone and beside 1,000 annotated words."""

from benchmarks.harness import Bench, Table, with_mean

# Each language, with the one whose relative is no relative of its own.
STRANGERS = {"gsw": "kaz", "fao": "sme", "hsb": "sme", "kaz": "fao", "sme": "hsb"}
SYSTEMS = {
    "The relative as `--gold`": "--gold {related}",
    "**`--related`**": "--related {related}",
    "1,000 words": "--gold {gold}",
    "**1,000 words and `--related`**": "--gold {gold} --related {related}",
    "1,000 words and an unrelated language": "--gold {gold} --related {stranger}",
}


def accuracy(bench: Bench) -> list[Table]:
    scores: dict[str, list[float]] = {name: [] for name in SYSTEMS}
    relatives = bench.data / "related"
    for language, stranger in STRANGERS.items():
        folder = bench.data / "pos" / language
        folder = folder if folder.is_dir() else relatives / language
        files = {
            "gold": folder / "train-1k.conllu.xz",
            "related": relatives / language / "related.conllu.xz",
            "stranger": relatives / stranger / "related.conllu.xz",
        }
        for name, template in SYSTEMS.items():
            words = [word.format(**files) for word in template.split()]
            line = "lrtag build -o related.lrtag --raw {}" + " {}" * len(words)
            bench.run(line, folder / "raw.txt.xz", *words)
            bench.run("lrtag tag -m related.lrtag {} > pred.conllu", folder / "test.conllu.xz")
            scores[name].append(bench.accuracy(folder / "test.conllu.xz", "pred.conllu"))
    return [[["UPOS", *STRANGERS, "mean"], *map(with_mean, scores, scores.values())]]
