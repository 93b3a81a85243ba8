"""Carrying labels from source words to the target words that they are linked to."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Bools, Floats, Ints, Sparse, batches, run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus
from lrtag.data.links import Bitext, Links
from lrtag.features.spelling import normalised

_RARE_FOR_TYPE = 0.3  # of the votes for a type's best label
_WORDS_AT_ONCE = 100_000
_THIN = 0.2  # the confidence below which a word stays unknown
_FILL_DOUBT = 2.0  # an unlinked word's type must outweigh this many votes


class Projected(NamedTuple):
    annotation: Annotation
    linked: Bools  # per word, whether its label came over a link
    confidences: Floats | None = None  # NaN for unknown words


def _ends(bitext: Bitext, links: Links) -> tuple[Ints, Ints]:
    sources = bitext.source.offsets[links.pairs] + links.sources
    return sources, bitext.target.offsets[links.pairs] + links.targets


def _row_best(votes: Sparse) -> tuple[Ints, Floats]:
    """Each row's heaviest label, the first in alphabetical order among equals, and its weight."""
    votes.eliminate_zeros()
    votes.sort_indices()
    rows, weights = run_numbers(votes.indptr), np.zeros(votes.shape[0], votes.dtype)
    np.maximum.at(weights, rows, votes.data)
    best, tags = votes.data == weights[rows], np.full(votes.shape[0], votes.shape[1], np.int32)
    np.minimum.at(tags, rows[best], votes.indices[best].astype(np.int32))
    return np.where(weights > 0, tags, UNKNOWN), weights


def project_simple(bitext: Bitext, source: Annotation, links: Links) -> Projected:
    """Zennaki, Semmar and Besacier (2016): the label of the middle one of a word's links, or else
    the label that its form most often received."""
    target, shape = bitext.target, (len(bitext.target.types), len(source.labels))
    tags, seen = np.full(target.size, UNKNOWN, np.int32), sparse.csr_array(shape, dtype=np.int64)
    for first, stop in batches(target.offsets, _WORDS_AT_ONCE):
        part = links.between(first, stop)
        sources, targets = _ends(bitext, replace(part, pairs=part.pairs + first))
        order = np.argsort(targets, kind="stable")
        words, starts, counts = np.unique(targets[order], return_index=True, return_counts=True)
        tags[words] = source.tags[sources[order[starts + (counts - 1) // 2]]]
        words = words[tags[words] != UNKNOWN]
        seen += sparse.csr_array(
            (np.ones(len(words), int), (target.ids[words], tags[words])), shape
        )
    linked = tags != UNKNOWN
    tags[~linked] = _row_best(seen)[0][target.ids[~linked]]
    return Projected(Annotation(source.labels, tags), linked)


def link_votes(bitext: Bitext, source: Annotation, links: Links) -> Sparse:
    """(target words, labels): each link votes with its squared probability."""
    sources, targets = _ends(bitext, links)
    tags = source.tags[sources]
    layout = links.scores[tags >= 0] ** 2, (targets[tags >= 0], tags[tags >= 0])
    return sparse.csr_array(layout, (bitext.target.size, len(source.labels)))


def _pooled(words: Corpus, votes: Sparse) -> Sparse:
    entries = votes.tocoo()
    layout = entries.data, (words.ids[entries.row], entries.col)
    return sparse.csr_array(layout, (len(words.types), votes.shape[1]))


def constrained(target: Corpus, votes: Sparse) -> Sparse:
    """The votes, reweighted by those of the whole word type, without labels rare for the type.

    A word's row sums to its support, which is at most one.
    """
    words = normalised(target)
    pooled, entries = _pooled(words, votes), votes.tocoo()
    if not entries.nnz:
        return votes
    types = words.ids[entries.row]
    shares = pooled[types, entries.col] / np.maximum(_row_best(pooled)[1][types], 1e-12)
    allowed = entries.data * (shares >= _RARE_FOR_TYPE)
    support = np.minimum(np.bincount(entries.row, allowed, target.size), 1)
    totals = np.bincount(entries.row, allowed * shares, target.size)
    weights = allowed * shares * (support / np.maximum(totals, 1e-12))[entries.row]
    return sparse.csr_array((weights.astype(np.float32), entries.coords), votes.shape)


def reliability(target: Corpus, votes: Sparse) -> float:
    """How far a source's votes cover the lines that it has, and agree on each word type."""
    words = normalised(target)
    repeated = words.counts() > 1
    voted = np.bincount(run_numbers(target.offsets), np.diff(votes.indptr), len(target)) > 0
    agreed = _row_best(_pooled(words, votes))[1]
    return float((agreed * (repeated + 0.01)).sum() / max(1, target.lengths[voted].sum()))


def project_weighted(bitext: Bitext, source: Annotation, links: Links) -> Projected:
    votes, words = link_votes(bitext, source, links), normalised(bitext.target)
    tags, confidences = _row_best(constrained(bitext.target, votes))
    linked = confidences >= _THIN
    # A word without a usable link takes its type's label, if the type is reliably linked to it.
    pooled = _pooled(words, votes)
    usual, weight = _row_best(pooled)
    evidence = (pooled.sum(axis=1) + words.counts()) / 2 + _FILL_DOUBT
    tags = np.where(linked, tags, usual[words.ids])
    confidences = np.where(linked, confidences, (weight / evidence)[words.ids])
    known = linked | (confidences >= 2.5 * _THIN)
    annotation = Annotation(source.labels, np.where(known, tags, UNKNOWN))
    return Projected(annotation, linked, np.where(known, confidences, np.nan))
