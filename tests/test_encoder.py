import logging
import os

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from helpers import EXAMPLE, accuracy, conllu_of, lrtag, refused

import lrtag as api
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import POS
from lrtag.errors import DataError
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.neural.pretrained import Transformer
from lrtag.runtime.run import Run
from lrtag.tagging.loading import read_model
from lrtag.training.encoder_abroad import EncoderAbroad
from lrtag.training.supervision import Course

RNG = np.random.default_rng(0)
WORDS = sorted({"".join(RNG.choice(list("abcdefgh"), 7)) for _ in range(300)})
TAGS = RNG.choice(["NOUN", "VERB"], len(WORDS))


def tiny_encoder(folder, knows_tags):
    """A BERT whose embeddings tell each word's tag, or nothing at all."""
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer({word: n for n, word in enumerate(vocabulary)}).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=2, max_position_embeddings=16, **sizes
    )
    torch.manual_seed(0)
    network = transformers.BertModel(config)
    with torch.no_grad():
        signs = torch.tensor(np.where(TAGS == "NOUN", 1.0, -1.0))[:, None] * knows_tags
        network.embeddings.word_embeddings.weight[5:] = signs * torch.randn(16)
    network.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def corpus(write):
    rng = np.random.default_rng(1)
    tagged = [f"{word}/{tag}" for word, tag in zip(WORDS, TAGS, strict=True)]
    write("gold", conllu_of(*(" ".join(tagged[n : n + 4]) for n in range(0, 100, 4))))
    write("test", conllu_of(*(" ".join(tagged[n : n + 4]) for n in range(100, 300, 4))))
    write("raw", "".join(" ".join(rng.choice(WORDS, 5)) + "\n" for _ in range(900)))


def test_a_knowing_encoder_teaches_words_that_the_gold_lacks(corpus, tmp_path):
    folder = tiny_encoder(tmp_path / "bert", knows_tags=True)
    lrtag("build", "--gold", "gold", "--raw", "raw", "--encoder", folder, "-o", "m")
    assert accuracy("m", "test") > 0.9


def test_an_ignorant_encoder_is_left_out_and_changes_nothing(tmp_path, model, caplog):
    caplog.set_level(logging.INFO, "lrtag")
    folder = tiny_encoder(tmp_path / "bert", knows_tags=False)
    taught = api.build(EXAMPLE / "train.conllu", EXAMPLE / "raw.txt", encoder=folder)
    assert "left out" in caplog.text
    text = [line.split() for line in (EXAMPLE / "parallel.af.txt").read_text().splitlines()]
    assert taught.tag_sentences(text) == api.load(model).tag_sentences(text)


def test_a_long_sentence_is_windowed_and_every_word_gets_its_own_vector(tmp_path):
    encoder = Transformer(tiny_encoder(tmp_path, knows_tags=True), Run(threads=2))
    vectors = encoder.vectors(Corpus.of_sentences([WORDS[:100], ["\u200b"]])).astype(float)
    assert np.isfinite(vectors).all()
    assert np.array_equal(vectors[:100] @ vectors[0] > 0, TAGS[:100] == TAGS[0])


def test_pickled_weights_are_never_loaded(tmp_path):
    folder = tiny_encoder(tmp_path, knows_tags=False)
    torch.save(
        transformers.AutoModel.from_pretrained(folder).state_dict(), tmp_path / "pytorch_model.bin"
    )
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(DataError, match="safetensors"):
        Transformer(folder, Run(threads=1))


def test_an_encoder_with_missing_weights_is_refused(tmp_path):
    folder = tiny_encoder(tmp_path, knows_tags=False)
    weights = safetensors.torch.load_file(tmp_path / "model.safetensors")
    kept = {name: array.clone() for name, array in weights.items() if "layer.0." not in name}
    safetensors.torch.save_file(kept, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(DataError, match="lacks 16 of the encoder's weights"):
        Transformer(folder, Run())
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"


def test_other_architectures_work_or_are_refused_by_name(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 2}
    t5 = transformers.T5Config(vocab_size=310, d_model=16, d_kv=8, d_ff=16, num_layers=2)
    models = {
        "t5": transformers.T5Model(t5),
        "t5 encoder": transformers.T5EncoderModel(t5),
        "canine": transformers.CanineModel(transformers.CanineConfig(**sizes)),
        "xmod": transformers.XmodModel(transformers.XmodConfig(vocab_size=310, **sizes)),
    }
    for name, network in models.items():
        if name == "canine":
            transformers.CanineTokenizer().save_pretrained(tmp_path / name)
        else:
            tiny_encoder(tmp_path / name, knows_tags=False)
        network.save_pretrained(tmp_path / name)
    for name in ("t5", "t5 encoder", "canine"):
        encoder = Transformer(str(tmp_path / name), Run())
        vectors = encoder.vectors(Corpus.of_sentences([WORDS[:3], ["a"]])).astype(float)
        assert len(np.unique(vectors, axis=0)) == 4
        assert np.isfinite(vectors).all()
    with pytest.raises(DataError, match="default_language"):
        Transformer(str(tmp_path / "xmod"), Run())


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
def test_a_missing_gpu_is_named(tmp_path):
    options = EXAMPLE / "test.conllu", "--device", "cuda", "-o", tmp_path / "m"
    assert "--device cpu" in refused("train-tagger", *options, status=2)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_model_trained_on_a_gpu_tags_on_the_cpu(tmp_path):
    lrtag("train-tagger", EXAMPLE / "train.conllu", "--device", "cuda", "-o", tmp_path / "m")
    assert accuracy(tmp_path / "m") > 0.8


def test_an_encoder_learns_from_a_source_and_teaches_words_beyond_the_translation(
    corpus, write, tmp_path
):
    rng = np.random.default_rng(2)
    translated = np.append(np.arange(100), np.arange(140, 300))
    lines = [rng.choice(translated, 4, replace=False) for _ in range(400)]
    write("source", conllu_of(*(" ".join(f"{WORDS[n]}/{TAGS[n]}" for n in x) for x in lines)))
    write("target", "".join(" ".join(WORDS[n] for n in line) + "\n" for line in lines))
    write("test", conllu_of(*(f"{WORDS[n]}/{TAGS[n]}" for n in range(100, 140))))
    encoder = "--encoder", tiny_encoder(tmp_path / "bert", knows_tags=True)
    done = lrtag("build", "--source=source", "--target=target", "--raw=raw", *encoder, "-o", "m")
    assert "It is used" in done.err
    assert accuracy("m", "test") > 0.8

    (network,) = read_model(Source("m", is_stored=True)).components
    data = Dataset.of_labelled(documents.load(Source("source"), [POS]).labelled(POS), POS)
    ignorant = Transformer(tiny_encoder(tmp_path / "other", knows_tags=False), Run())
    course = Course((POS,), data.corpus, data.corpus, ends_with_gold=False, run=Run())
    assert EncoderAbroad(ignorant, [[data]]).teach(network, course) is network
