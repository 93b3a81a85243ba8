"""Supersenses: English from SemCor and WordNet, then Italian and French from parallel text."""

import os
from pathlib import Path

from benchmarks.harness import Bench, Table

WORDNET = os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HEADER = ["", "SemEval-2013 nouns", "F1 on fully labelled text", "catch-all given a class"]
BUILD = "lrtag build --field Supersense "


def hold_out_documents(bench: Bench) -> None:
    """Every tenth document of SemCor goes to `held-out.conllu`, and the rest to `semcor.conllu`."""
    semcor = bench.plain(bench.data / "sst" / "semcor.en.conllu.xz")
    sentences = semcor.read_text("utf-8").split("\n\n")[:-1]
    numbers: dict[str, int] = {}
    parts: dict[str, list[str]] = {"semcor": [], "held-out": []}
    for sentence in sentences:
        number = numbers.setdefault(sentence.partition(".")[0], len(numbers))
        parts["held-out" if number % 10 == 9 else "semcor"].append(sentence + "\n\n")
    for name, part in parts.items():
        (bench.work / f"{name}.conllu").write_text("".join(part))


def row(bench: Bench, name: str, model: str, nouns: str, whole: object | None) -> list[str]:
    def score(gold: object, options: str = "") -> dict:
        # The gold's POS tags are taken out, so that the model supplies its own.
        words = "lrtag convert {} | awk -F '\t' -v 'OFS=\t' 'NF == 10 {{ $4 = \"_\" }} 1'"
        bench.run(words + " | lrtag tag -m {} > pred.conllu", gold, model)
        return bench.score("{} pred.conllu --field Supersense " + options, gold)

    test = bench.data / "sst" / "test" / f"semeval2013.{nouns}.conllu.xz"
    figures = [score(test, "--labelled-only")["accuracy"]]
    if whole:
        full = score(whole)
        figures += [full["f1"], 1 - full["catch_all"]["accuracy"]]
    return [name, *(f"{100 * figure:.1f}" for figure in figures), "", ""][:4]


def english_model(bench: Bench) -> Path:
    hold_out_documents(bench)
    lexicon = bench.made("wordnet.tsv", "lrtag convert {} -o", WORDNET)
    raw = bench.data / "sst" / "parallel" / "en-fr.en.xz"
    return bench.made(
        "en.sst", BUILD + "--gold semcor.conllu --lexicon {} --raw {} -o", lexicon, raw
    )


def sides(bench: Bench, language: str) -> tuple[Path, Path]:
    """The English side of the parallel text, tagged, and the other side."""
    folder = bench.data / "sst" / "parallel"
    english, target = (folder / f"en-{language}.{side}.xz" for side in ("en", language))
    line = "lrtag tag -m {} {} -o"
    return bench.made(f"en-{language}.conllu", line, english_model(bench), english), target


def transferred(bench: Bench, options: str = "") -> Table:
    for language in ("it", "fr"):
        line = BUILD + options + " --source {} --target {} -o {}"
        bench.run(line, *sides(bench, language), f"{language}.sst")
    pmb = bench.data / "sst" / "pmb-en-it" / "test.conllu.xz"
    return [
        row(bench, "Italian (PMB)", "it.sst", "it", pmb),
        row(bench, "French", "fr.sst", "fr", None),
    ]


def accuracy(bench: Bench) -> list[Table]:
    english = row(
        bench, "English (held-out SemCor)", english_model(bench).name, "en", "held-out.conllu"
    )
    return [[HEADER, english, *transferred(bench)]]


def encoder(bench: Bench) -> list[Table]:
    return [[HEADER, *transferred(bench, f"--encoder {ENCODER}")]]
