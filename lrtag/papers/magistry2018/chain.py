"""A linear chain of labels: marginals, expected transitions and the best path.

`transitions` is (labels + 1, labels + 1); the last row scores a first label and the last column a
final one. `scores` is (words, labels), and may hold -inf to rule a label out.
"""

import numpy as np

from lrtag.data.arrays import Floats, Ints
from lrtag.runtime.compiled import kernel


@kernel
def forward_backward(
    scores: Floats, offsets: Ints, transitions: Floats
) -> tuple[Floats, Floats, float]:
    """Each label's marginal, the expected count of each transition, and the log partition."""
    labels = scores.shape[1]
    moves = np.exp(transitions.astype(np.float64))
    emit, alpha = np.empty(scores.shape), np.zeros(scores.shape)
    marginals, counts = np.empty(scores.shape, np.float32), np.zeros(moves.shape)
    beta, ahead, log_partition = np.empty(labels), np.empty(labels), 0.0
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for word in range(first, last + 1):
            peak, total = scores[word].max(), 0.0
            for a in range(labels if word > first else 0):
                for b in range(labels):
                    alpha[word, b] += alpha[word - 1, a] * moves[a, b]
            for b in range(labels):
                emit[word, b] = np.exp(scores[word, b] - peak)
                emit[word, b] *= moves[labels, b] if word == first else 1.0
                emit[word, b] *= moves[b, labels] if word == last else 1.0
                alpha[word, b] = emit[word, b] * (alpha[word, b] if word > first else 1.0)
                total += alpha[word, b]
            for b in range(labels):
                alpha[word, b] /= total
                emit[word, b] /= total
            log_partition += peak + np.log(total)
        beta[:] = 1
        for word in range(last, first - 1, -1):
            for b in range(labels):
                marginals[word, b] = share = alpha[word, b] * beta[b]
                ahead[b] = emit[word, b] * beta[b]
                counts[labels, b] += share * (word == first)
                counts[b, labels] += share * (word == last)
            for a in range(labels if word > first else 0):
                total, before = 0.0, alpha[word - 1, a]
                for b in range(labels):
                    total += moves[a, b] * ahead[b]
                    counts[a, b] += before * moves[a, b] * ahead[b]
                beta[a] = total
    return marginals, counts.astype(np.float32), log_partition


@kernel
def viterbi(scores: Floats, offsets: Ints, transitions: Floats) -> Ints:
    labels = scores.shape[1]
    path, came_from = np.empty(len(scores), np.int32), np.zeros(scores.shape, np.int32)
    best, following = np.empty(labels), np.empty(labels)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for word in range(first, last + 1):
            for b in range(labels):
                following[b] = transitions[labels, b] if word == first else -np.inf
            for a in range(labels if word > first else 0):
                for b in range(labels):
                    if best[a] + transitions[a, b] > following[b]:
                        following[b], came_from[word, b] = best[a] + transitions[a, b], a
            for b in range(labels):
                best[b] = (
                    following[b] + scores[word, b] + (transitions[b, labels] if word == last else 0)
                )
        label = np.argmax(best)
        for word in range(last, first - 1, -1):
            path[word], label = label, came_from[word, label]
    return path
