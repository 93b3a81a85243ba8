"""Training the BiLSTM-CRF with the settings of Magistry, Ligozat and Rosset (2018)."""

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import offsets_of
from lrtag.data.corpus import Labelled
from lrtag.data.fields import Field
from lrtag.features.characters import alphabet_of, spell
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import Spelling
from lrtag.model.tagger import accuracy
from lrtag.neural.batching import GAP, Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import BiLstmLayer, CharacterReader, dropout, linear, weights_of
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.papers.magistry2018.crf import Crf
from lrtag.papers.magistry2018.lample import LampleTagger, WordInputs
from lrtag.runtime.run import Run

HIDDEN, RATE, DROPOUT = 30, 0.001, 0.5
_CHARACTER_DIM = 25
_BATCH = 128  # words
_LONGEST = 200


def train(
    gold: Labelled,
    field: Field,
    embedder: Embedder,
    *,
    chars: bool = False,
    tune: bool = False,
    dev: Labelled | None = None,
    rng: np.random.Generator,
    run: Run,
) -> LampleTagger:
    """With `tune`, or without vectors, each training word learns an offset to its vector."""
    corpus, annotation = gold.corpus.cut(_LONGEST), gold.annotation
    words = np.unique(Spelling(corpus.types if tune or not embedder.dim else []).lookup_keys()[-1])
    inputs = WordInputs(embedder, words, alphabet_of(corpus.types) if chars else None)
    corpus, fixed, rows = inputs.of(corpus)
    singleton = np.bincount(rows[corpus.ids], minlength=len(words) + 1) == 1
    batcher = Batcher(corpus.offsets, annotation.known)
    spelt, spelt_offsets = spell(corpus.types, inputs.alphabet or "")
    spellings = Batcher(spelt_offsets)

    network = nn.Module()
    start = rng.uniform(-0.17, 0.17, (len(words) + 1, fixed.shape[1])) * (not embedder.dim)
    network.words = table = nn.Parameter(torch.tensor(start, dtype=torch.float32))
    reader = None
    if inputs.alphabet is not None:
        reader = CharacterReader(len(inputs.alphabet) + 1, _CHARACTER_DIM, _CHARACTER_DIM, rng)
        network.reader = reader
    network.lstm = lstm = BiLstmLayer(fixed.shape[1] + 2 * _CHARACTER_DIM * chars, HIDDEN, rng)
    network.hidden = hidden = linear(2 * HIDDEN, HIDDEN, rng)
    network.output = output = linear(HIDDEN, len(annotation.labels), rng)
    network.crf = crf = Crf(len(annotation.labels))

    def loss(rng: np.random.Generator) -> Tensor:
        places = batcher.padded(batcher.alike(rng, _BATCH))
        ids, real = corpus.ids[places], places != GAP
        # Words seen once stand in for unknown words half of the time.
        own = rows[ids] * ~(singleton[rows[ids]] & (rng.random(ids.shape) < 0.5))
        values = tensor(fixed[ids]) + nn.functional.embedding(tensor(own), table)
        if reader:
            read = reader(spelt, spellings.padded(ids.ravel()))
            values = torch.cat([values, read.view(*ids.shape, -1)], dim=-1)
        states = lstm.states(dropout(values, DROPOUT, rng), ~real)
        scores = output(torch.tanh(hidden(states.transpose(0, 1)[tensor(real.T)])))
        return crf(scores, offsets_of(real.sum(axis=0)), annotation.tags[places.T[real.T]]) / _BATCH

    def tagger() -> LampleTagger:
        return LampleTagger(field, annotation.labels, inputs, weights_of(network))

    steps = int(np.clip(40 * corpus.size**0.5, 300, 20_000))
    validation = Validation(lambda: accuracy(tagger(), dev), steps // 20, 5) if dev else None
    schedule = Schedule(steps, RATE, one_cycle=False, clip=5.0)
    name = "Training the BiLSTM-CRF"
    optimise(network, loss, schedule, name=name, rng=rng, run=run, validation=validation)
    return tagger()
