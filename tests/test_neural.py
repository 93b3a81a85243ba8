from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, chopped, conllu_of
from hypothesis import given
from hypothesis import strategies as st

from lrtag.data.arrays import offsets_of
from lrtag.data.datasets import Dataset
from lrtag.data.fields import POS
from lrtag.features.spelling import ABSENT, Spelling, bare_forms
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.neural.batching import GAP, Batcher
from lrtag.neural.inference import BiLstm
from lrtag.neural.layers import BiLstmLayer, weights_of
from lrtag.tagging.loading import read_model
from lrtag.training.respelling import respelt
from lrtag.training.tag_dictionary import TagDictionary
from lrtag.training.teachers import Teacher


def test_numpy_inference_matches_torch_on_a_packed_row():
    rng = np.random.default_rng(0)
    layer, readout = BiLstmLayer(5, 8, rng), rng.permutation(np.eye(16, dtype=np.float32))
    inputs = rng.normal(0, 4, (9, 5)).astype(np.float32)
    offsets = offsets_of(rng.integers(1, 12, 150))
    ids = rng.integers(0, 9, offsets[-1])
    places = np.insert(np.arange(len(ids)), offsets[1:], GAP)[:, None]
    with torch.no_grad():
        states = layer.states(torch.from_numpy(inputs[ids[places]]), places == GAP)
    states = states.numpy()[places != GAP]
    lstm = BiLstm(weights_of(torch.nn.ModuleDict({"lstm": layer})), "lstm", readout)
    assert lstm.each_item(inputs, ids, offsets) == pytest.approx(states @ readout, abs=0.04)
    final = np.hstack([states[offsets[1:] - 1, :8], states[offsets[:-1], 8:]])
    assert lstm.each_sequence(inputs, ids, offsets) == pytest.approx(final @ readout, abs=0.04)


def test_every_window_holds_an_annotated_word_and_gaps_part_sentences():
    offsets = offsets_of([3, 500, 4])
    batcher = Batcher(offsets, np.isin(np.arange(507), [1, 300]))
    for window in batcher.windows(np.random.default_rng(0), 50, 8).T:
        assert {1, 300} & set(window)
        for left, right in pairwise(window):
            assert GAP in (left, right) or (right == left + 1 and right not in offsets)


@given(st.lists(st.text("aAbé\u03011'’語", max_size=7), min_size=2, max_size=2))
def test_affix_hashes_are_equal_exactly_when_the_affixes_are(words):
    hashes = Spelling(words).affixes
    first, second = bare_forms(words)
    for length in range(1, 5):
        if min(len(first), len(second)) >= length:
            same = hashes[0] == hashes[1]
            assert same[length - 1] == (first[:length] == second[:length])
            assert same[length + 3] == (first[-length:] == second[-length:])
        assert (hashes[0, length - 1] == ABSENT) == (len(first) < length)


def test_shapes():
    words = ["Paris", "Ọ̀yọ́", "UNESCO", "EU", "paris", "語", "1984", "7", "3.5"]
    shapes = Spelling(words).shapes.tolist()
    assert [shapes.index(shape) for shape in shapes] == [0, 0, 2, 2, 4, 4, 6, 6, 8]


def labelled(*sentences):
    return documents.load(chopped(conllu_of(*sentences)), [POS]).labelled(POS)


@pytest.mark.parametrize("words", ["kätzchen/NOUN पुस्तक/X is/AUX 1984/NUM", "1984/NUM ./PUNCT"])
def test_respelt_words_keep_their_labels_and_stay_close(words):
    gold = labelled(words)
    copies = respelt(Dataset.of_labelled(gold, POS), np.random.default_rng(0))
    for number in range(len(copies.corpus)):
        copy = copies.take(np.array([number]))
        assert copy.labels[POS].best().tags.tolist() == gold.annotation.tags.tolist()
        for new, old in zip(copy.corpus.forms(), gold.corpus.forms(), strict=True):
            assert new[0] == old[0]
            assert abs(len(new) - len(old)) <= 1
    pairs = zip(gold.corpus.forms() * len(copies.corpus), copies.corpus.forms(), strict=True)
    changed = {old for old, new in pairs if old != new}
    assert changed == {"kätzchen", "पुस्तक"} & set(gold.corpus.types)


def test_the_dictionary_tags_new_words_and_leaves_annotated_ones_to_the_tagger(model):
    gold, test = (
        documents.load(Source(EXAMPLE / name), [POS]).labelled(POS)
        for name in ("train.conllu", "test.conllu")
    )
    trained = read_model(Source(model)).components[0]
    output, rng = trained.outputs[POS], np.random.default_rng(0)
    clueless = replace(output, weights=0 * output.weights, bias=0 * output.bias)
    data, labels = Dataset.of_labelled(gold, POS), output.codec.labels
    dictionary = TagDictionary(trained.backbone, data, {POS: output.codec}, rng)
    teacher = Teacher([replace(trained, outputs={POS: clueless})], dictionary)
    found = teacher.beliefs(test.corpus)[POS]
    new = ~np.isin(np.char.lower(test.corpus.forms()), np.char.lower(gold.corpus.types))
    assert (found.argmax(axis=1) == test.annotation.tags_in(labels))[new].mean() > 0.7
    assert found[~new] == pytest.approx(1 / len(labels))
