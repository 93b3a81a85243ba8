"""The scores and the errors in context, as one HTML page without scripts."""

from itertools import pairwise
from typing import NamedTuple

import jinja2
import numpy as np

from lrtag.data.arrays import Ints, pick
from lrtag.scoring.accuracy import Score
from lrtag.scoring.comparison import Comparison

MAX_LABELS_SHOWN = 45
_EXAMPLES = 20
_WORST_WORDS = 30
_CONTEXT = 8  # words on each side


class _Example(NamedTuple):
    before: str
    word: str
    after: str
    gold: str
    predicted: str


class _Group(NamedTuple):
    anchor: str
    title: list[str]
    errors: int
    examples: list[_Example]


def _examples(comparison: Comparison, errors: Ints) -> list[_Example]:
    """Spread evenly over the file."""
    corpus, examples = comparison.corpus, []
    for error in errors[:: -(-len(errors) // _EXAMPLES)]:
        place = comparison.places[error]
        sentence = np.searchsorted(corpus.offsets, place, "right") - 1
        first, stop = corpus.offsets[sentence : sentence + 2]
        cuts = max(first, place - _CONTEXT), place, place + 1, min(stop, place + 1 + _CONTEXT)
        before, word, after = (
            " ".join(form[:80] for form in pick(corpus.types, corpus.ids[start:end]))
            for start, end in pairwise(cuts)
        )
        tags = comparison.wanted[error], comparison.given[error]
        examples.append(_Example(before, word, after, *(comparison.labels[tag] for tag in tags)))
    return examples


def render(comparison: Comparison, score: Score, title: str) -> str:
    labels, commonest = comparison.labels, comparison.commonest_labels(MAX_LABELS_SHOWN)
    shown, errors = commonest.tolist(), np.flatnonzero(~comparison.right)
    rows = zip(shown, comparison.confusions(commonest).tolist(), strict=True)
    confusions = {row: dict(zip(shown, counts, strict=True)) for row, counts in rows}
    wanted, given = comparison.wanted[errors], comparison.given[errors]
    groups = []
    for row in shown:
        for column in shown:
            if row != column and confusions[row][column]:
                chosen = errors[(wanted == row) & (given == column)]
                names = [labels[row], "tagged as", labels[column]]
                groups.append(
                    _Group(f"c{row}-{column}", names, len(chosen), _examples(comparison, chosen))
                )
    types = comparison.corpus.ids[comparison.places]
    wrong, total, words = np.bincount(types[errors]), np.bincount(types), []
    for number in np.argsort(-wrong, kind="stable")[: min(_WORST_WORDS, np.count_nonzero(wrong))]:
        chosen, form = errors[types[errors] == number], comparison.corpus.types[number][:80]
        groups.append(_Group(f"w{number}", [form], len(chosen), _examples(comparison, chosen)))
        words.append((f"w{number}", form, len(chosen), int(total[number])))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lrtag.scoring", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["percent"] = lambda x: "n/a" if x is None else f"{100 * x:.1f}"
    return environment.get_template("report.html.j2").render(
        title=title,
        score=score,
        labels=labels,
        shown=shown,
        confusions=confusions,
        worst=max([1, *(confusion.count for confusion in score.confusions)]),
        groups=groups,
        words=words,
    )
