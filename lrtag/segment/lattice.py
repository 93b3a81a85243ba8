"""All the ways to cut runs of atoms into words: a semi-Markov chain.

A run is a stretch of atoms with a certain cut at each end. Runs are worked side by side, an atom
at a time, so the steps in Python are as many as the longest run has atoms.
"""

from collections.abc import Iterator

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints

IMPOSSIBLE = -1e4


def _steps(offsets: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each step, the atom that each unfinished run has reached, and the node before it.

    A run of n atoms has n + 1 nodes: one before each atom, and one at its end.
    """
    lengths = np.diff(offsets)
    order = np.argsort(-lengths, kind="stable")
    firsts = offsets[order]
    for step, count in enumerate(np.searchsorted(-lengths[order], -np.arange(lengths.max()))):
        yield firsts[:count] + step, firsts[:count] + order[:count] + step


def word_shares(scores: Floats, offsets: Ints, best_only: bool = False) -> Floats:
    """The probability of each word, or with `best_only` a 1 for each word of the best cutting.

    `scores[n - 1, i]` is the score of the word of n atoms that ends with atom i; the last row
    stands for that length and for all greater ones. The result has the same shape. The atoms of
    run r are `offsets[r]:offsets[r + 1]`.
    """
    rows, nodes = len(scores), offsets[-1] + len(offsets)
    back = np.arange(rows)[:, None]
    # Of all paths with a cut at a node; and of those with their last cut there or before.
    at, up_to = np.zeros(nodes, scores.dtype), np.zeros(nodes, scores.dtype)
    steps, choices = list(_steps(offsets)), []
    for step, (atoms, node) in enumerate(steps):
        reach = min(step + 1, rows)
        paths = at.take(node - back[:reach])
        if reach == rows:
            paths[-1] = up_to[node - rows + 1]
        paths += scores[:reach].take(atoms, 1)
        top = paths.max(0)
        if best_only:
            shares = back[:reach] == paths.argmax(0)
            up_to[node + 1] = np.maximum(top, up_to[node])
        else:
            shares = np.exp(paths - top)
            total = shares.sum(0)
            shares /= total
            top += np.log(total)
            up_to[node + 1] = np.logaddexp(top, up_to[node])
        at[node + 1] = top
        choices.append(shares)

    # Back from each run's end, a node's probability is shared among the words that end there.
    here = at >= up_to if best_only else np.exp(at - up_to)
    cut, earlier = np.zeros(nodes, scores.dtype), np.zeros(nodes, scores.dtype)
    cut[offsets[1:] + np.arange(len(offsets) - 1)] = 1
    result = np.zeros_like(scores)
    for (atoms, node), shares in zip(reversed(steps), reversed(choices), strict=True):
        waiting = earlier[node + 1]
        settled = waiting * here[node + 1]
        earlier[node] += waiting - settled
        words = shares * (cut[node + 1] + settled)
        result[: len(words), atoms] = words
        short = min(len(words), rows - 1)
        cut[node - back[:short]] += words[:short]
        if len(words) == rows:
            earlier[node - rows + 1] += words[-1]
    return result


def best_cuts(scores: Floats, offsets: Ints) -> Bools:
    """Per atom, whether a word of the best cutting ends with it."""
    return word_shares(scores, offsets, best_only=True).sum(0) > 0
