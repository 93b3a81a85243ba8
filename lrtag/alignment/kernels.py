"""The aligner's inner loops: for each sentence pair, link scores and two HMMs over them.

An HMM reads one side word by word; its state is the position, on the other side, of the latest word
that it linked (0 at the start). A word stays unlinked, keeping the state, or jumps. The weight of a
jump is a product of two factors, for the class of the word left and the class of the word read.
Each factor has TAPS entries for near jumps and one that is added for any jump, so a step costs
length x TAPS and not length squared.
"""

from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints
from lrtag.runtime.compiled import kernel

MAX_WORDS = 2000
TAPS, BACK = 16, 7  # tap k is a jump of k - BACK positions
LEVELS = 255  # posteriors are stored in a byte
FLOOR = 0.1  # a link is reported if either direction gives it this much
_STRIDE = 2064  # rows of a constant length let the compiler vectorise _band
_PRODUCTS = np.outer(*[np.arange(LEVELS + 1) / LEVELS] * 2)
# What a link counts for, by its two posteriors. The root forgives a direction some doubt.
AGREEMENT = (_PRODUCTS**0.6 * (_PRODUCTS > 0.01)).astype(np.float32)
_COGNATE_GAIN = np.float32(10)
_UNSEEN = 0.005  # the association of a pair of stems that were never linked


class Side(NamedTuple):
    """One side of a text. The arrays after `ids` have an entry per word type."""

    offsets: Ints
    ids: Ints
    stems: Ints  # (views, types)
    rarities: Floats  # (views, types); a pair's association is its count times its two rarities
    novelties: Floats  # the product of two is the association that chance alone would allow
    bigrams: Array  # 64-bit sets of letter pairs
    classes: Ints
    unlinked: Floats  # the score of leaving the word without a link


class Table(NamedTuple):
    """Counts of stem pairs: for each source stem, a hash table with buckets of two slots."""

    starts: Ints
    masks: Ints
    slots: Floats  # target stem, count, target stem, count, ...


class Cells(NamedTuple):
    """The plausible links of some pairs, with each direction's posterior."""

    offsets: Ints  # per pair
    sources: Array
    targets: Array
    forward: Array  # from the HMM that reads the target
    reverse: Array


@kernel
def hash_rows(indptr: Ints, stems: Ints, counts: Floats) -> Table:
    """A full bucket drops its smallest count, so that a lookup never has to search."""
    rows = len(indptr) - 1
    starts, masks, total = np.zeros(rows, np.int64), np.zeros(rows, np.int32), 4
    for row in range(rows):
        if indptr[row + 1] > indptr[row]:
            buckets = 1
            while buckets < indptr[row + 1] - indptr[row]:
                buckets *= 2
            starts[row], masks[row] = total, buckets - 1
            total += 4 * buckets
    slots = np.zeros(total, np.float32)
    for row in range(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            at = starts[row] + 4 * (stems[entry] & masks[row])
            at += 2 * (slots[at + 3] < slots[at + 1])
            if counts[entry] > slots[at + 1]:
                slots[at], slots[at + 1] = stems[entry], counts[entry]
    return Table(starts, masks, slots)


@kernel
def _bits(value: np.uint64) -> np.int64:
    value -= (value >> np.uint64(1)) & np.uint64(0x5555555555555555)
    mask = np.uint64(0x3333333333333333)
    value = (value & mask) + ((value >> np.uint64(2)) & mask)
    value = (value + (value >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((value * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _likeness_table() -> Floats:
    """By shared and by total letter pairs, how alike two words are spelt."""
    table = np.zeros((65, 129), np.float32)
    for shared in range(65):
        for total in range(2 * shared, 129):
            dice = 1.0 if total == 2 * shared else 2 * shared / (total + 2)
            table[shared, total] = max(0.0, (dice - 0.4) / 0.6)
    return table


@kernel
def _link_scores(
    source: Side,
    target: Side,
    rows: Ints,
    columns: Ints,
    table: Table,
    own: Floats,
    likeness: Floats,
) -> Floats:
    """How much likelier each two words are as a link than by chance, (rows, columns).

    `own` is what this sentence pair added to the counts. Leaving it out stops a rare word from
    confirming whatever it was first linked to.
    """
    size, width, slots = len(rows) * len(columns), len(columns), table.slots
    total, ratios = np.zeros(size, np.float32), np.empty(size, np.float32)
    stems, rarities = np.empty(width, np.uint32), np.empty(width, np.float32)
    keys, zero = np.empty(width, np.float32), np.float32(0)
    for view in range(len(source.stems)):
        for j in range(width):
            stems[j] = keys[j] = target.stems[view, columns[j]]
            rarities[j] = target.rarities[view, columns[j]]
        for i in range(len(rows)):
            stem, rarity = source.stems[view, rows[i]], source.rarities[view, rows[i]]
            start, mask = table.starts[stem], np.uint32(table.masks[stem])
            for j in range(width):
                at, cell = np.uint64(start + 4 * (stems[j] & mask)), np.uint64(i * width + j)
                first, second = slots[at + np.uint64(1)], slots[at + np.uint64(3)]
                count = first if slots[at] == keys[j] else zero
                count += second if slots[at + np.uint64(2)] == keys[j] else zero
                ratios[cell] = (count - own[cell]) * rarity * rarities[j]
        for place in range(size):
            total[place] += np.sqrt(max(ratios[place], zero) + np.float32(_UNSEEN))
    bigrams, novelties = target.bigrams[columns], target.novelties[columns]
    for j in range(width):
        stems[j] = _bits(bigrams[j])
    share = np.float32(1 / len(source.stems))
    for i in range(len(rows)):
        mine, novelty = source.bigrams[rows[i]], source.novelties[rows[i]]
        length = _bits(mine)
        for j in range(width):
            alike = likeness[np.uint64(_bits(mine & bigrams[j])), np.uint64(length + stems[j])]
            cell = np.uint64(i * width + j)
            mean = total[cell] * share
            score = mean * mean + novelty * novelties[j]
            total[cell] = score * (np.float32(1) + _COGNATE_GAIN * alike)
    return total.reshape(len(rows), width)


@kernel
def _band(weights: Floats, taps: Floats, values: Floats, out: Floats) -> None:
    for x in range(len(out)):
        total = np.float32(0)
        for k in range(TAPS):
            total += weights[k * _STRIDE + x] * taps[k] * values[x + k]
        out[x] = total


@kernel
def hmm_posteriors(
    scores: Floats, unlinked: Floats, left: Floats, read: Floats, work: Floats
) -> tuple[Floats, float]:
    """Each link's posterior, (words, states), and the log likelihood, by forward-backward.

    scores: (words, states); unlinked: (words,); left: (states + 1, TAPS + 1), the start first;
    read: (words, TAPS + 1); work: from `workspace`.
    """
    words, states = scores.shape
    size = (states + 16) // 16 * 16  # padded, so that vector loops have no remainder
    leave, arrive, ones = work[0], work[1], work[2]
    far, backward_taps = np.zeros(size, np.float32), np.empty(TAPS, np.float32)
    for k in range(TAPS):
        for x in range(size):
            leave[k * _STRIDE + x] = arrive[k * _STRIDE + x] = 0
    for x in range(states + 1):
        far[x] = left[x, TAPS]
        for k in range(max(0, 1 + BACK - x), min(TAPS, states + BACK + 1 - x)):
            leave[k * _STRIDE + x] = arrive[(TAPS - 1 - k) * _STRIDE + x + k - BACK] = left[x, k]

    emit, linked = np.zeros((words, size), np.float32), np.empty((words, size), np.float32)
    inverse_norms, inverse_sums = np.empty((words, size), np.float32), np.empty(words, np.float32)
    alpha, near = np.zeros(size, np.float32), np.empty(size, np.float32)
    padded, one = np.zeros(size + TAPS, np.float32), np.float32(1)
    alpha[0], likelihood = 1, 0.0
    for j in range(words):
        for x in range(states):
            emit[j, x + 1] = scores[j, x]
        for k in range(TAPS):
            backward_taps[k] = read[j, TAPS - 1 - k]
        _band(leave, read[j], ones, near)
        anywhere, spread = np.float32(0), read[j, TAPS] * np.float32(states)
        for x in range(size):
            inverse_norms[j, x] = one / (near[x] + far[x] * spread + np.float32(1e-20))
            padded[x + TAPS - 1 - BACK] = alpha[x] * inverse_norms[j, x]
            anywhere += alpha[x] * inverse_norms[j, x] * far[x]
        _band(arrive, backward_taps, padded, near)
        anywhere *= read[j, TAPS]
        total = unlinked[j]
        for x in range(size):
            near[x] = (near[x] + anywhere) * emit[j, x]
            total += near[x]
        inverse_sums[j] = scale = one / total
        stay = unlinked[j] * scale
        for x in range(size):
            linked[j, x] = near[x] * scale
            alpha[x] = alpha[x] * stay + near[x] * scale + np.float32(1e-25)
        likelihood += np.log(total)

    beta = np.ones(size, np.float32)
    padded[:] = 0
    for j in range(words - 1, -1, -1):
        anywhere, scale = np.float32(0), inverse_sums[j]
        for x in range(size):
            linked[j, x] *= beta[x]
            padded[x + BACK] = emit[j, x] * beta[x] * scale
            anywhere += emit[j, x] * beta[x] * scale
        _band(leave, read[j], padded, near)
        anywhere, stay = anywhere * read[j, TAPS], unlinked[j] * scale
        for x in range(size):
            beta[x] = (near[x] + far[x] * anywhere) * inverse_norms[j, x] + beta[x] * stay
    return linked[:, 1 : states + 1], likelihood


@kernel
def workspace() -> Floats:
    return np.ones((3, TAPS * _STRIDE), np.float32)


@kernel
def _model_one(
    scores: Floats, row_unlinked: Floats, column_unlinked: Floats
) -> tuple[Floats, Floats, float]:
    """Both directions' posteriors and their log likelihood, with a liking for the diagonal."""
    height, width = scores.shape
    rising = np.exp(2 * (np.arange(width) + 0.5) / width).astype(np.float32)
    falling = (1 / rising).astype(np.float32)
    column_sums = column_unlinked * np.float32(0.3 * height)
    forward, reverse = np.empty_like(scores), np.empty_like(scores)
    likelihood = 0.0
    for i in range(height):
        up = np.float32(np.exp(2 * (i + 0.5) / height))
        down, row_sum = np.float32(1) / up, row_unlinked[i] * np.float32(0.3 * width)
        for j in range(width):
            forward[i, j] = scores[i, j] * min(up * falling[j], down * rising[j])
            column_sums[j] += forward[i, j]
            row_sum += forward[i, j]
        for j in range(width):
            reverse[i, j] = forward[i, j] / row_sum
        likelihood += np.log(row_sum / width)
    for i in range(height):
        for j in range(width):
            forward[i, j] /= column_sums[j]
    return forward, reverse, likelihood + np.log(column_sums / np.float32(height)).sum()


@kernel
def _jump_factors(factors: Floats, classes: Ints, ids: Ints, with_start: int) -> Floats:
    chosen = np.empty((len(ids) + with_start, TAPS + 1), np.float32)
    for x in range(len(chosen)):
        row = classes[ids[x - with_start]] if x >= with_start else 0
        for k in range(TAPS + 1):
            chosen[x, k] = factors[row, k]
    return chosen


@kernel
def find_cells(
    source: Side, target: Side, table: Table, jumps: Floats, earlier: Cells
) -> tuple[Cells, Floats]:
    """The plausible links of all pairs, and each pair's log likelihood ratio per word.

    jumps: (direction, left or read, classes, TAPS + 1), or empty for Model 1.
    earlier: the cells from which the table was counted, or none.
    """
    pairs = len(source.offsets) - 1
    words = source.offsets[-1] - source.offsets[0] + target.offsets[-1] - target.offsets[0]
    room = int(words / FLOOR) + words
    places, posteriors = np.empty((2, room), np.uint16), np.empty((2, room), np.uint8)
    offsets, fits = np.zeros(pairs + 1, np.int64), np.full(pairs, np.nan, np.float32)
    work, likeness, found = workspace(), _likeness_table(), 0
    for pair in range(pairs):
        rows = source.ids[source.offsets[pair] : source.offsets[pair + 1]]
        columns = target.ids[target.offsets[pair] : target.offsets[pair + 1]]
        if 0 < len(rows) <= MAX_WORDS and 0 < len(columns) <= MAX_WORDS:
            own = np.zeros(len(rows) * len(columns), np.float32)
            if len(earlier.offsets):
                for cell in range(earlier.offsets[pair], earlier.offsets[pair + 1]):
                    place = earlier.sources[cell] * len(columns) + earlier.targets[cell]
                    own[place] = AGREEMENT[earlier.forward[cell], earlier.reverse[cell]]
            scores = _link_scores(source, target, rows, columns, table, own, likeness)
            row_unlinked, column_unlinked = source.unlinked[rows], target.unlinked[columns]
            if len(jumps):
                left = _jump_factors(jumps[0, 0], source.classes, rows, 1)
                read = _jump_factors(jumps[0, 1], target.classes, columns, 0)
                by_column, fit = hmm_posteriors(scores.T.copy(), column_unlinked, left, read, work)
                left = _jump_factors(jumps[1, 0], target.classes, columns, 1)
                read = _jump_factors(jumps[1, 1], source.classes, rows, 0)
                reverse, other_fit = hmm_posteriors(scores, row_unlinked, left, read, work)
                forward, fits[pair] = by_column.T, (fit + other_fit) / (len(rows) + len(columns))
            else:
                forward, reverse, fit = _model_one(scores, row_unlinked, column_unlinked)
                fits[pair] = fit / (len(rows) + len(columns))
            for i in range(len(rows)):
                for j in range(len(columns)):
                    if max(forward[i, j], reverse[i, j]) >= FLOOR and found < room:
                        places[0, found], places[1, found] = i, j
                        posteriors[0, found] = min(forward[i, j], 1) * LEVELS + 0.5
                        posteriors[1, found] = min(reverse[i, j], 1) * LEVELS + 0.5
                        found += 1
        offsets[pair + 1] = found
    places, posteriors = places[:, :found].copy(), posteriors[:, :found].copy()
    return Cells(offsets, places[0], places[1], posteriors[0], posteriors[1]), fits


@kernel
def best_cells(words: Ints, posteriors: Array, word_count: int) -> Ints:
    """For each word its likeliest cell, or -1 where no link is likelier than none."""
    best, left_over = np.full(word_count, -1), np.full(word_count, LEVELS)
    for cell in range(len(words)):
        word = words[cell]
        left_over[word] -= posteriors[cell]
        if best[word] < 0 or posteriors[cell] > posteriors[best[word]]:
            best[word] = cell
    for word in range(word_count):
        if best[word] >= 0 and posteriors[best[word]] <= left_over[word]:
            best[word] = -1
    return best


@kernel
def count_jumps(
    read: Side, other: Side, best: Ints, positions: Array, posteriors: Array, counts: Array
) -> None:
    """Add the jumps between each read word's best links to (left or read, classes, TAPS + 1)."""
    for pair in range(len(read.offsets) - 1):
        state, left_class, certainty = 0, 0, 1.0
        for word in range(read.offsets[pair], read.offsets[pair + 1]):
            cell = best[word - read.offsets[0]]
            if cell >= 0:
                tap = positions[cell] + 1 - state + BACK
                tap = tap if 0 <= tap < TAPS else TAPS
                weight = certainty * posteriors[cell] / LEVELS
                counts[0, left_class, tap] += weight
                counts[1, read.classes[read.ids[word]], tap] += weight
                state, certainty = positions[cell] + 1, posteriors[cell] / LEVELS
                left_class = other.classes[other.ids[other.offsets[pair] + positions[cell]]]
