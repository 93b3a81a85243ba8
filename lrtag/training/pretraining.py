"""All that can be learned without labels: word vectors, and a backbone that predicts them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from lrtag.data.arrays import Array
from lrtag.data.corpus import Corpus
from lrtag.data.fields import Field
from lrtag.data.sentences import MISC
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import Spelling
from lrtag.features.tables import count_features
from lrtag.model.backbone import Backbone
from lrtag.neural.batching import WIDTH, Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import linear, weights_of
from lrtag.neural.training import Schedule, optimise
from lrtag.runtime.run import Run
from lrtag.training.torch_backbone import HIDDEN, EncodedText, Noise, TorchBackbone

_LEAST_RAW = 2000  # vectors from fewer words do more harm than good
_AMPLE_RAW = 50_000
_GRAMMAR_DIM, _MEANING_DIM = 32, 64  # narrow vectors have room for little but grammar
_MAX_FEATURES = 120_000  # every step updates the whole table
_MAX_RAW_FEATURES, _MIN_RAW_COUNT = 20_000, 30
_NOISE = Noise(vector=0.6, spelling=0.1, inputs=0, states=0)


def commonest_features(text: Corpus, most: int = _MAX_FEATURES, min_count: int = 0) -> Array:
    """The sorted hashes of the spelling features that deserve an embedding."""
    hashes, counts = count_features(Spelling(text.types).features, text.counts())
    common = np.argsort(-counts, kind="stable")[:most]
    return np.sort(hashes[common[counts[common] >= min_count]])


def pretrained(annotated: Corpus, text: Corpus, fields: Collection[Field], run: Run) -> Backbone:
    """A backbone for the language. `text` includes the annotated words; no label is read."""
    raw_words, embedder = text.size - annotated.size, Embedder.empty()
    if raw_words >= _LEAST_RAW:
        from lrtag.features.word_vectors import cue_embedder  # it loads numba

        has_meaning = any(field.column == MISC for field in fields)
        embedder = cue_embedder(text, _MEANING_DIM if has_meaning else _GRAMMAR_DIM, run)
    embedder = replace(embedder, scale=min(1.0, (raw_words / _AMPLE_RAW) ** 0.5))
    common = commonest_features(text, _MAX_RAW_FEATURES, _MIN_RAW_COUNT)
    backbone = Backbone(embedder, np.union1d(commonest_features(annotated), common), {})
    return _taught_to_predict(backbone, text, run) if embedder.dim else backbone


def _taught_to_predict(backbone: Backbone, corpus: Corpus, run: Run) -> Backbone:
    """Teach each direction of the LSTM to predict the vector of the word that it will see next.

    The words' own vectors are mostly hidden, so the network learns which spelling features matter
    to syntax, and how context tells a word's class, before it sees any label.
    """
    rng = np.random.default_rng([run.seed, 1])
    text, batcher = EncodedText(corpus, backbone), Batcher(corpus.offsets)
    network = TorchBackbone(backbone, text.feature_counts, rng)
    ahead, behind = (linear(HIDDEN, backbone.embedder.dim, rng) for _ in range(2))

    def loss(rng: np.random.Generator) -> Tensor:
        words = text.at(batcher.windows(rng, 16, WIDTH), rng)
        states, _ = network(words, _NOISE, rng)
        vectors, error = tensor(words.vectors), nn.functional.mse_loss
        forward = error(ahead(states[:-1, :, :HIDDEN]), vectors[1:])
        return forward + error(behind(states[1:, :, HIDDEN:]), vectors[:-1])

    model = nn.ModuleList([network, ahead, behind])
    steps = int(np.clip(corpus.size**0.5 * 2, 20, 1000))
    schedule = Schedule(steps, rate=0.01, decay=0.05, shards=2)
    optimise(model, loss, schedule, name="Pretraining on raw text", rng=rng, run=run)
    return replace(backbone, weights=weights_of(network))
