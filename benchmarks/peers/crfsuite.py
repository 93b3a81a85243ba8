"""CRFsuite as a tagger: `train MODEL FILE FIELD [PENALTY]` or `tag MODEL FILE FIELD`."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import pycrfsuite

COLUMNS = {"upos": 3, "xpos": 4}


def sentences(path: str) -> Iterator[list[list[str]]]:
    """Word rows, from CoNLL-U or from a .txt file of tokenised text."""
    with open(path, encoding="utf-8", newline="\n") as lines:
        rows = []
        for line in lines:
            if path.endswith(".txt"):
                yield [[str(i), word, *"________"] for i, word in enumerate(line.split(), 1)]
            elif line == "\n":
                yield rows
                rows = []
            elif (row := line[:-1].split("\t"))[0].isdigit():
                rows.append(row)


@cache
def own_features(word: str) -> list[str]:
    lower = word.lower()
    classes = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1+", r"\1", "".join(classes))
    affixes = [f for n in range(1, 5) for f in (f"p{n}={lower[:n]}", f"s{n}={lower[-n:]}")]
    return ["bias", "w=" + lower, "shape=" + shape, *affixes]


def features(rows: list[list[str]]) -> list[list[str]]:
    around = ["<s>", "<s>", *(row[1].lower() for row in rows), "</s>", "</s>"]
    return [
        [
            *own_features(row[1]),
            "-2=" + a,
            "-1=" + b,
            "1=" + c,
            "2=" + d,
            "-s" + b[-2:],
            "+s" + c[-2:],
        ]
        for row, a, b, c, d in zip(rows, around, around[1:], around[3:], around[4:], strict=False)
    ]


def main(action: str, model: str, path: str, field: str, penalty: str = "0.02") -> None:
    column = COLUMNS[field]
    if action == "train":
        settings = {"c1": float(penalty), "c2": float(penalty), "max_iterations": 100}
        trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
        for rows in sentences(path):
            # `_` is no label. Such a word is context for its neighbours, and breaks the chain.
            words = zip(features(rows), (row[column] for row in rows), strict=True)
            for is_unknown, run in groupby(words, lambda word: word[1] == "_"):
                if not is_unknown:
                    trainer.append(*map(list, zip(*run, strict=True)))
        trainer.train(model)
        return
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    for rows in filter(None, sentences(path)):
        for row, label in zip(rows, tagger.tag(features(rows)), strict=True):
            row[column] = label
        sys.stdout.write("\n".join(map("\t".join, rows)) + "\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
