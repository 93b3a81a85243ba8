"""The alignment error rate of Och and Ney (2000)."""

from dataclasses import dataclass

import numpy as np

from lrtag.data.links import Links
from lrtag.errors import DataError
from lrtag.formats import link_files
from lrtag.formats.a3 import A3
from lrtag.formats.pharaoh import Gold
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

_CLEAR_GAIN = 0.03  # of the links


@dataclass(frozen=True)
class LinkScore:
    aer: float
    precision: float
    recall: float
    pairs: int
    predicted: int
    sure: int
    possible: int


def score_links(gold: Gold, predicted: Links) -> LinkScore:
    """Over the pairs that the gold covers."""
    keys = predicted.between(0, gold.sure.pair_count).keys()
    possible, sure = (len(np.intersect1d(keys, links.keys(), True)) for links in gold)
    aer = 1 - (sure + possible) / max(1, len(keys) + len(gold.sure))
    shares = aer, possible / max(1, len(keys)), sure / max(1, len(gold.sure))
    return LinkScore(*shares, gold.sure.pair_count, len(keys), len(gold.sure), len(gold.possible))


def score_link_files(gold_file: Source, predicted_file: Source, base: int | None) -> LinkScore:
    gold, settled = link_files.read_gold(gold_file)
    found = link_files.read_any(predicted_file)
    if isinstance(found, A3):
        count = gold.sure.pair_count
        link_files.require_most(
            np.isin(np.arange(count) + 1, found.numbers, invert=True), count, found.file
        )
    predicted = link_files.alone(found)
    if not len(gold.possible):
        raise DataError("it holds no links.", gold_file.name)
    if gold.sure.pair_count != predicted.pair_count:  # then empty lines at the end are not pairs
        gold = Gold(*(links.between(0, int(gold.possible.pairs[-1]) + 1) for links in gold))
    if predicted.pair_count < gold.sure.pair_count:
        raise DataError(
            f"it has {predicted.pair_count} pairs, but {gold_file.name} has "
            f"{gold.sure.pair_count}. Align all the pairs of the gold, and put them first.",
            predicted_file.name,
        )
    if base is None and not (settled or gold.possible.has_zero()) and predicted.has_zero():
        log.info("%s has no position 0, so it is read as counting from 1.", gold_file.name)
        base = 1
    if base and not settled:
        if gold.possible.has_zero():
            raise DataError("it has position 0, so it cannot count from 1.", gold_file.name)
        gold = Gold(*(links.shifted(-1) for links in gold))
    _require_same_conventions(gold, predicted, predicted_file.name)
    return score_links(gold, predicted)


def _require_same_conventions(gold: Gold, predicted: Links, file: str) -> None:
    """Refuse links that fit the gold far better when counted from 1, or with the sides swapped."""
    links = predicted.between(0, gold.sure.pair_count)
    others = {"have their sides swapped; `lrtag convert --swap`": links.swapped()}
    if not predicted.has_zero():
        others["count from 1; `lrtag convert --one-based`"] = links.shifted(-1)
        both = "count from 1, with their sides swapped; `lrtag convert --one-based --swap`"
        others[both] = links.shifted(-1).swapped()
    hits = {
        fault: np.isin(other.keys(), gold.possible.keys()).sum() for fault, other in others.items()
    }
    fault, as_given = max(hits, key=hits.__getitem__), np.isin(links.keys(), gold.possible.keys())
    gain = hits[fault] - as_given.sum()
    # By chance the gain would be about the root of the number of links that miss.
    if gain > max(_CLEAR_GAIN * len(links), 1.5 * (~as_given).sum() ** 0.5):
        aers = (100 * score_links(gold, each).aer for each in (links, others[fault]))
        message = "the links seem to {} mends that, and takes the AER from {:.1f} to {:.1f}."
        raise DataError(message.format(fault, *aers), file)
