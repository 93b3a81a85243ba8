"""The main job: the best tagger from whatever the user has."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from lrtag.choices import CLOSED_CLASSES, Recipe
from lrtag.corpus import Corpus
from lrtag.errors import UsageError
from lrtag.fields import Field
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Source
from lrtag.text import contractions
from lrtag.threads import serial_blas


@dataclass(frozen=True)
class Built:
    model: Stored
    annotated_words: int
    raw_words: int


def build(
    gold: Sequence[Source],
    raw: Sequence[Source],
    field: Field,
    seed: int,
    threads: int,
    recipe: Recipe = "default",
    closed_classes: Collection[str] = CLOSED_CLASSES,
) -> Built:
    if not gold:
        raise UsageError("Give an annotated file with --gold.")
    if recipe == "mse" and not raw:
        raise UsageError("--recipe mse needs --raw text.")
    annotated = [documents.load(source, [field]) for source in gold]
    labelled = documents.join_labelled(annotated, field)
    raw_text = Corpus.join(documents.load(source).corpus for source in raw)
    # The recipes are imported once the input is known to be sound: torch takes a while to load.
    with serial_blas():
        if recipe == "mse":
            from lrtag.recipes.two_pass import two_pass

            stored = two_pass(labelled, raw_text, field, closed_classes, seed, threads).stored()
        else:
            from lrtag.recipes.self_training import pretrained_encoder, self_train

            text = Corpus.join([labelled.corpus, _split_like(annotated, labelled.corpus, raw_text)])
            encoder = pretrained_encoder(labelled.corpus, text, seed, threads)
            stored = self_train(encoder, labelled, text, field, seed, threads).stored()
    model = stored.made_from([*gold, *raw], recipe=recipe, seed=seed)
    return Built(model, int(labelled.annotation.known.sum()), raw_text.size)


def _split_like(annotated: Sequence[Document], gold: Corpus, raw: Corpus) -> Corpus:
    """The raw text with contractions split as the gold splits them.

    Every eighth sentence keeps them, so that the tagger also knows them whole.
    """
    seen = sum((document.contractions for document in annotated), Counter[tuple[str, ...]]())
    learned = contractions.learn(seen, gold)
    if not learned or not raw.size:
        return raw
    whole = np.arange(len(raw)) % 8 == 7
    split = contractions.expand(raw.take(np.flatnonzero(~whole)), learned)
    return Corpus.join([split, raw.take(np.flatnonzero(whole))])
