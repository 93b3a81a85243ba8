"""Skip-gram with negative sampling, in which a word predicts its cues.

Pairs are drawn from the table of counts, so time and memory do not depend on the length of the
text once the number of draws is capped. Words and cues are dealt into shards, and threads work at
any moment on blocks that share neither words nor cues (Gemulla et al. 2011): there are no races,
and the result is the same for any number of threads.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, Sparse
from lrtag.runtime.compiled import kernel
from lrtag.runtime.run import Run
from lrtag.runtime.threads import together

_SHARDS = 4
_LANES = 32  # rows are padded with zeros to a multiple of this, so that loops vectorise whole
_NOISE_TABLE = 1 << 17


@dataclass(frozen=True)
class SkipgramSettings:
    dim: int = 100
    negatives: int = 5
    epochs: float = 10
    rate: float = 0.05
    flattening: float = 1.0  # a pair seen n times is drawn in proportion to n ** flattening
    max_draws: int = 40_000_000
    draws: int | None = None  # overrides epochs and max_draws


class _WordShard(NamedTuple):
    """Some rows of the count table, with each pair's expected draws per round."""

    indptr: Ints
    cues: Ints
    expected: Floats
    vectors: Floats


def planned_draws(counts: Sparse, settings: SkipgramSettings) -> int:
    return settings.draws or int(
        min(settings.max_draws, settings.epochs * counts.sum(dtype=np.float64))
    )


def train_skipgram(counts: Sparse, settings: SkipgramSettings, run: Run) -> Floats:
    """A vector for each row of a (words, cues) table."""
    rng = np.random.default_rng(run.seed)
    draws = planned_draws(counts, settings)
    rounds = max(10, draws // max(3_000_000, counts.nnz // 2))
    expected = counts.astype(np.float32).power(settings.flattening)
    expected *= np.float32(draws / rounds / expected.sum(dtype=np.float64))
    noise = expected.sum(axis=0, dtype=np.float64) ** 0.75
    width = -(-settings.dim // _LANES) * _LANES
    shards = []
    for first in range(_SHARDS):
        rows = expected[first::_SHARDS]
        vectors = _aligned_zeros(rows.shape[0], width)
        vectors[:, : settings.dim] = rng.random((len(vectors), settings.dim), np.float32) - 0.5
        vectors /= settings.dim
        indices = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
        shards.append(_WordShard(*indices, rows.data, vectors))
    del expected
    cue_vectors = _aligned_zeros(counts.shape[1], width)

    for round_number in run.steps("Learning word vectors", rounds):
        # Negatives come from the block's own cues, so cues are dealt anew for each round.
        dealt, tables = _deal(noise, rng)
        seeds = rng.integers(1, 2**63, _SHARDS).tolist()
        jobs = [partial(_draw, *shard[:3], dealt, seeds[s]) for s, shard in enumerate(shards)]
        pairs = together(jobs, run.threads)
        for turn in range(_SHARDS):
            rate = settings.rate * (1 - (round_number + (turn + 0.5) / _SHARDS) / rounds)
            updates = []
            for number, (shard, (drawn, ends)) in enumerate(zip(shards, pairs, strict=True)):
                block = (number + turn) % _SHARDS
                arrays = shard.vectors, cue_vectors, drawn[ends[block] : ends[block + 1]]
                noisy = tables[block], settings.negatives
                updates.append(partial(_update, *arrays, *noisy, rate, seeds[number] // (turn + 2)))
            together(updates, run.threads)

    result = np.empty((counts.shape[0], settings.dim), np.float32)
    for first, shard in enumerate(shards):
        result[first::_SHARDS] = shard.vectors[:, : settings.dim]
    return result


def _aligned_zeros(rows: int, width: int) -> Floats:
    """Rows that start on cache lines, which threads then never share."""
    flat = np.zeros(rows * width + 16, np.float32)
    skip = -flat.ctypes.data % 64 // 4
    return flat[skip : skip + rows * width].reshape(rows, width)


def _deal(noise: Floats, rng: np.random.Generator) -> tuple[Array, list[Ints]]:
    """A random shard for each cue, and for each shard a table of its cues to draw noise from."""
    dealt = rng.integers(0, _SHARDS, len(noise), np.uint8)
    if len(noise) < 64 * _SHARDS:  # too few to part: a cue could be its own only negative
        dealt[:] = 0
    tables: list[Ints] = []
    for shard in range(_SHARDS):
        cues = np.flatnonzero(dealt == shard).astype(np.int32)
        ends = np.cumsum(noise[cues])
        slots = (ends * (_NOISE_TABLE / ends.max(initial=1e-9)) + rng.random()).astype(int)
        tables.append(np.repeat(cues, np.diff(slots, prepend=0)))
    return dealt, tables


@kernel
def _next(state: np.uint64) -> np.uint64:
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _below(state: np.uint64, bound: int) -> np.int64:
    return np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@kernel
def _draw(
    indptr: Ints, cues: Ints, expected: Floats, dealt: Array, seed: int
) -> tuple[Array, Ints]:
    """One round's pairs, as word << 32 | cue, shuffled within each cue shard's block."""
    state = _next(np.uint64(seed))
    copies = np.empty(len(cues), np.int32)
    ends = np.zeros(_SHARDS + 1, np.int64)
    for pair in range(len(cues)):
        state = _next(state)
        copies[pair] = np.int32(expected[pair] + _below(state, 1 << 24) / (1 << 24))
        ends[dealt[cues[pair]] + 1] += copies[pair]
    ends = np.cumsum(ends)
    drawn = np.empty(ends[-1], np.int64)
    filled = ends[:-1].copy()
    for word in range(len(indptr) - 1):
        for pair in range(indptr[word], indptr[word + 1]):
            for _ in range(copies[pair]):
                block = dealt[cues[pair]]
                state = _next(state)
                place = ends[block] + _below(state, filled[block] - ends[block] + 1)
                drawn[filled[block]] = drawn[place]
                drawn[place] = word << 32 | cues[pair]
                filled[block] += 1
    return drawn, ends


@kernel
def _update(
    words: Floats, cues: Floats, pairs: Array, noise: Ints, negatives: int, rate: float, seed: int
) -> None:
    """A gradient step for each pair. All its scores come first, so their memory loads overlap."""
    state = np.uint64(seed)
    width = words.shape[1]
    limit, slots = np.float32(8), 1024
    logistic = np.empty(slots + 1, np.float32)
    for slot in range(slots + 1):
        logistic[slot] = rate / (1 + np.exp(limit - 2 * limit * slot / slots))
    rows = np.empty(negatives + 1, np.uint32)
    errors = np.empty(negatives + 1, np.float32)
    change = np.zeros(width, np.float32)
    for pair in pairs:
        word = np.uint32(pair >> 32)
        rows[0] = pair & 0xFFFFFFFF
        for sample in range(1, negatives + 1):
            state = _next(state)
            rows[sample] = noise[_below(state, len(noise))]
        for sample in range(negatives + 1):
            cue, score = rows[sample], np.float32(0)
            for k in range(width):
                score += words[word, k] * cues[cue, k]
            place = (min(max(score, -limit), limit) + limit) * np.float32(slots / 16)
            errors[sample] = -logistic[np.uint32(place)]
        errors[0] += np.float32(rate)
        for sample in range(negatives + 1):
            cue, error = rows[sample], errors[sample]
            for k in range(width):
                old = cues[cue, k]
                change[k] += error * old
                cues[cue, k] = old + error * words[word, k]
        for k in range(width):
            words[word, k] += change[k]
            change[k] = 0
