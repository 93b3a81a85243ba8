import itertools

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, accuracy, chopped, column, conllu_of, lrtag

from lrtag.data.arrays import offsets_of
from lrtag.data.corpus import Corpus
from lrtag.data.fields import Field
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.papers.magistry2018 import chain
from lrtag.papers.magistry2018.crf import Crf
from lrtag.papers.trigram import Histories
from lrtag.papers.zennaki2016 import tnt
from lrtag.tagging.loading import read_model

LENGTHS, LABELS = [1, 4, 2, 3], 3
OFFSETS = offsets_of(LENGTHS)


def enumerated(weight):
    """Marginals and best paths of all sentences, given the weight of (first word, path)."""
    marginals, best = np.zeros((OFFSETS[-1], LABELS)), []
    for first, length in zip(OFFSETS, LENGTHS, strict=False):
        weights = {
            path: weight(first, path) for path in itertools.product(range(LABELS), repeat=length)
        }
        for path, value in weights.items():
            marginals[range(first, first + length), path] += value / sum(weights.values())
        best += max(weights, key=weights.get)
    return marginals, best


def chain_score(scores, transitions, first, path):
    moves = sum(transitions[a, b] for a, b in itertools.pairwise([LABELS, *path, LABELS]))
    return moves + sum(scores[first + n, label] for n, label in enumerate(path))


@pytest.mark.parametrize("seed", range(5))
def test_the_chain_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    scores, transitions = (rng.normal(0, 2, s).astype(np.float32) for s in ((10, 3), (4, 4)))
    marginals, best = enumerated(lambda *at: np.exp(chain_score(scores, transitions, *at)))
    assert chain.forward_backward(scores, OFFSETS, transitions)[0] == pytest.approx(
        marginals, abs=1e-5
    )
    assert chain.viterbi(scores, OFFSETS, transitions).tolist() == best


def test_the_crf_loss_and_its_gradient_match_enumeration_with_unknown_tags():
    torch.manual_seed(0)
    crf, scores, tags = (
        Crf(LABELS),
        torch.randn(4, LABELS, requires_grad=True),
        np.array([2, -1, 0, -1]),
    )
    torch.nn.init.normal_(crf.transitions)
    paths = list(itertools.product(range(LABELS), repeat=4))
    totals = torch.stack([chain_score(scores, crf.transitions, 0, path) for path in paths])
    expected = totals.logsumexp(0) - totals[[p[0] == 2 and p[2] == 0 for p in paths]].logsumexp(0)
    found = crf(scores, np.array([0, 4]), tags)
    assert found.item() == pytest.approx(expected.item(), abs=1e-4)
    gradients = (torch.autograd.grad(loss, [scores, crf.transitions]) for loss in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_trigram_decoder_matches_enumeration(seed, normalise):
    rng = np.random.default_rng(seed)
    rows, table, emit = rng.integers(0, 9, (4, 4)), rng.random((9, 4)), rng.random((10, 3))
    allowed = (rng.random((10, 3)) < 0.7) | (emit == emit.max(axis=1, keepdims=True))

    def weight(first, path):
        tags, total = [LABELS, LABELS, *path], 1
        for n, label in enumerate(path):
            local = table[rows[tags[n], tags[n + 1]], :LABELS] * emit[first + n]
            total *= allowed[first + n, label] * local[label] / (local.sum() if normalise else 1)
        return total * table[rows[tags[-2], tags[-1]], LABELS]

    marginals, best = enumerated(weight)
    found = Histories(rows, table).decode(emit, allowed, OFFSETS, normalise)
    assert found.probabilities == pytest.approx(marginals, abs=1e-5)
    assert found.best.tolist() == best


def test_tnt_guesses_from_suffixes_by_case_and_uses_two_tags_of_history():
    sentences = ["walking/V", "talking/V", "Peking/P", "Nanking/P", "cat/N", "mat/N"]
    sentences += ["a/A x/X y/S", "b/B x/X y/T"] * 5
    gold = documents.load(chopped(conllu_of(*sentences)), [Field("upos")]).labelled(Field("upos"))
    tagger = tnt.train(gold, Field("upos"))
    text = Corpus.of_sentences([["baking"], ["Woking"], ["hat"], ["a", "x", "y"], ["b", "x", "y"]])
    assert "".join(tagger.labels[tag] for tag in tagger.predict(text).best) == "VPNAXSBXT"


@pytest.mark.parametrize(
    ("options", "least"),
    [("tnt", 0.85), ("maxent", 0.86), ("lample", 0.78), ("lample --chars", 0.83)],
)
def test_every_kind_tags_alike_in_any_batch_and_combines(model, tmp_path, options, least):
    path = tmp_path / "m"
    lrtag("train-tagger", EXAMPLE / "train.conllu", "--arch", *options.split(), "-o", path)
    assert accuracy(path) > least
    assert accuracy(path, options=["-m", model]) > accuracy(path)
    tagger, corpus = (
        read_model(Source(path)).heads[0],
        documents.load(Source(EXAMPLE / "test.conllu")).corpus,
    )
    together = tagger.predict(corpus).probabilities
    assert together.sum(axis=1) == pytest.approx(1, abs=1e-4)
    for number in np.arange(0, len(corpus), 5)[:, None]:
        alone = tagger.predict(corpus.take(number)).probabilities
        assert np.array_equal(alone, together[corpus.words_of(number)])


@pytest.mark.parametrize("arch", ["tnt", "maxent", "lample"])
def test_every_kind_learns_from_partial_annotation(write, arch):
    gold = write("gold", conllu_of("the/DET dog barks/VERB", "a dog/NOUN", "so") * 3)
    dev = [] if arch == "tnt" else ["--dev", gold]
    lrtag("train-tagger", gold, "--arch", arch, *dev, "-o", "m")
    out = lrtag("tag", "-m", "m", stdin="the dog barks\n" + "new " * 1500).out
    assert column(out, 3)[:3] == ["DET", "NOUN", "VERB"]
