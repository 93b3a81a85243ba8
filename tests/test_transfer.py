import json
import tracemalloc

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, ROOT, accuracy, column, conllu_of, lrtag, refused, shell

from lrtag.data.corpus import Corpus
from lrtag.data.fields import POS
from lrtag.features.embedder import Embedder
from lrtag.model.combination import best_weights
from lrtag.neural.layers import weights_of
from lrtag.papers.zennaki2016 import cooccurrence, elman_training
from lrtag.papers.zennaki2016.elman import ElmanTagger, shapes_of

SOURCE, TARGET = EXAMPLE / "parallel.en.conllu", EXAMPLE / "parallel.af.txt"
AFRIKAANS = "--lang", "af"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("transfer")
    lrtag("encode-cooc", f"en={SOURCE}", f"af={TARGET}", "-o", path / "cooc.npy")
    lrtag("train-rnn", SOURCE, "--cooc", path / "cooc.npy", "-o", path / "rnn")
    lrtag("build", "--source", SOURCE, "--target", TARGET, "-o", path / "built")
    return path


def test_the_code_has_a_one_for_each_tuple_and_empty_lines_keep_their_place(write):
    write("a", "The dog dog\n\nthe cat\n")
    write("b", "hond\nniks\n\n")
    lrtag("encode-cooc", "en=a", "af=b", "-o", "code.npy")
    code = np.load("code.npy", allow_pickle=False)
    rows = [row.tolist() for row in np.split(code["indices"], code["indptr"][1:-1])]
    found = dict(zip(code["words"].tolist(), rows, strict=True))
    assert found == {"the": [0, 2], "dog": [0], "cat": [2], "hond": [0], "niks": [1]}
    assert json.loads(lrtag("info", "code.npy", "--json").out)["words"] == {"en": 3, "af": 2}
    write("b", "hond\n")
    assert "b" in refused("encode-cooc", "en=a", "af=b")
    assert "each language once" in refused("encode-cooc", "en=a", "en=b", status=2)


def test_the_code_is_never_dense():
    side = Corpus.of_sentences([[f"w{n}"] for n in range(30_000)])
    tracemalloc.start()
    code = cooccurrence.encode([("a", side), ("b", side)])
    inputs = cooccurrence.inputs(code, "b", "a", "similar")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (inputs.diagonal() == 1).all()
    assert peak < 30_000**2 // 8


@pytest.mark.parametrize("bidirectional", [False, True])
def test_the_elman_network_follows_its_equations_in_torch_and_numpy(bidirectional):
    rng = np.random.default_rng(0)
    variant = elman_training.Variant("scaled", bidirectional, True, False, None, ())
    network = elman_training._Network(elman_training._initial_weights(variant, 3, rng), 3, rng)
    embedder = Embedder.of(list("abC"), rng.normal(size=(3, elman_training.DIM)))
    corpus, w = Corpus.of_sentences([list("abCa")]), weights_of(network)
    _, spelling, vectors = embedder.read(corpus)
    inputs = np.hstack([vectors, shapes_of(spelling)])[corpus.ids]

    def f(x):
        return 1 / (1 + np.exp(-x))

    def first_layer(way, words):
        state = np.zeros(elman_training.HIDDEN)
        for word in words:
            state = f(word @ w["to_h1"][way] + state @ w["recurrent"][way] + w["h1_bias"][way])
            yield state

    h1 = np.array(list(first_layer(0, inputs)))
    if bidirectional:
        h1 = np.hstack([h1, np.array(list(first_layer(1, inputs[::-1])))[::-1]])
    scores = f(h1 @ w["h1_to_h2"] + w["h2_bias"]) @ w["output.weight"].T + w["output.bias"]
    trained = network(torch.tensor(inputs)[:, None], np.zeros((4, 1), bool))[:, 0].detach()
    assert np.allclose(trained, scores, atol=1e-4)
    found = ElmanTagger(POS, list("xyz"), {"a": embedder}, w).predict(corpus).probabilities
    assert np.allclose(found, trained.softmax(dim=1), atol=3e-3)


def test_one_rnn_tags_every_encoded_language(folder):
    assert accuracy(folder / "rnn", SOURCE, options=["--lang", "en"]) > 0.85
    assert accuracy(folder / "rnn", EXAMPLE / "senses.conllu", options=AFRIKAANS) > 0.75
    assert "--lang: en, af" in refused("tag", "-m", folder / "rnn", stdin="a", status=2)
    assert "none of" in refused("tag", "-m", folder / "rnn", "--lang", "x", stdin="a", status=2)


def test_a_source_in_the_wrong_language_is_named(folder, tmp_path):
    options = "--cooc", folder / "cooc.npy", "-o", tmp_path / "m"
    assert "--lang af" in refused("train-rnn", EXAMPLE / "train.conllu", *options)


def test_an_rnn_that_takes_pos_says_how_to_add_it(folder, tmp_path):
    options = "--cooc", folder / "cooc.npy", "--field", "Supersense", "--pos", "h2"
    lrtag("train-rnn", SOURCE, *options, "-o", tmp_path / "m")
    assert "lrtag tag -m POS_MODEL" in refused("tag", "-m", tmp_path / "m", *AFRIKAANS, TARGET)
    both = lrtag("tag", "-m", tmp_path / "m", "-m", folder / "rnn", *AFRIKAANS, stdin="Die hond")
    assert column(both.out, 9) == ["_", "Supersense=noun.animal"]


def test_build_needs_only_a_translation_and_knows_numbers_and_signs(folder):
    assert accuracy(folder / "built") > 0.65
    tags = column(lrtag("tag", "-m", folder / "built", stdin="Hy koop 37 skape ; ja !").out, 3)
    assert [tags[n] for n in (2, 4, 6)] == ["NUM", "PUNCT", "PUNCT"]


def test_a_misaligned_source_is_refused_and_a_badly_tagged_one_outvoted(folder, write):
    sentences = SOURCE.read_text().split("\n\n")[:-1]
    write("bad.conllu", "".join(sentence + "\n\n" for sentence in sentences[::-1]))
    line = "build", "--source", SOURCE, "--source=bad.conllu", "--target", TARGET, "-o", "m"
    assert "do not translate those of bad.conllu" in refused(*line)
    rows = [line.split("\t") for line in SOURCE.read_text().split("\n")]
    words = [row for row in rows if row[0].isdigit()]
    tags = np.random.default_rng(0).permutation([row[3] for row in words])
    for row, tag in zip(words, tags, strict=True):
        row[3] = tag
    write("bad.conllu", "\n".join(map("\t".join, rows)))
    done = lrtag(*line)
    assert "bad.conllu 0.0" in done.err
    assert accuracy("m") > accuracy(folder / "built") - 0.04


@pytest.mark.parametrize("kind", ["rnn", "built"])
def test_a_little_annotation_improves_a_transferred_tagger(folder, tmp_path, kind):
    start = "--init", folder / kind, *AFRIKAANS
    lrtag("train-tagger", EXAMPLE / "train.conllu", *start, "-o", tmp_path / "m")
    assert accuracy(tmp_path / "m") > accuracy(folder / kind, options=AFRIKAANS) + 0.08


def test_fitted_weights_favour_the_better_model(folder, model):
    options = "-m", model, *AFRIKAANS, "--dev", EXAMPLE / "train.conllu"
    assert accuracy(folder / "rnn", options=options) > accuracy(model) - 0.02
    right, wrong = np.eye(2)[[0, 1, 0]] * 0.2 + 0.4, np.eye(2)[[1, 0, 1]]
    assert best_weights(np.stack([wrong, right]), np.array([0, 1, 0]))[1] > 0.8


def test_supersenses_come_with_their_pos_tags_from_plain_text(tmp_path):
    options = "--source", SOURCE, "--target", TARGET, "--field", "Supersense"
    lrtag("build", *options, "-o", tmp_path / "m")
    tagged = lrtag("tag", "-m", tmp_path / "m", stdin="Die boer drink water .").out
    assert column(tagged, 3) == ["DET", "NOUN", "VERB", "NOUN", "PUNCT"]
    assert column(tagged, 9)[:2] == ["_", "Supersense=noun.person"]
    assert accuracy(tmp_path / "m", EXAMPLE / "senses.conllu", "Supersense") > 0.85


@pytest.mark.parametrize("arch", ["bilstm", "maxent", "tnt"])
def test_a_lexicon_tells_the_labels_of_unseen_words(write, arch):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(240)]
    tagged = [f"{word}/{'VERB' if n % 2 else 'NOUN'}" for n, word in enumerate(words)]
    write("train", conllu_of(*tagged[:200]))
    write("test", conllu_of(*tagged[200:]))
    write("lexicon", "Word;POS\n" + "".join(x.lower().replace("/", ";") + "\r\n" for x in tagged))
    lrtag("train-tagger", "train", "--arch", arch, "--lexicon", "lexicon", "-o", "m")
    assert accuracy("m", "test") >= 0.9


def test_the_makefile_gives_every_row_of_the_papers_table(tmp_path):
    dev = EXAMPLE / "senses.conllu"
    shell(f"make -j2 -C {ROOT}/examples/transfer OUT={tmp_path} DEV={dev}")
    rows = dict(line.split("\t") for line in (tmp_path / "table.tsv").read_text().splitlines())
    networks = [f"rnn-{name}" for name in ("sst", "in", "h1", "h2")]
    assert list(rows) == ["projection", *networks, *(f"projection+{name}" for name in networks)]
    assert min(map(float, rows.values())) > 50
