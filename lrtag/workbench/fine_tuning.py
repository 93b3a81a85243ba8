"""Training a model further on a little annotation."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from lrtag.data.corpus import Labelled
from lrtag.errors import UsageError
from lrtag.formats.documents import Document
from lrtag.model.network import BilstmTagger
from lrtag.model.tagger import labels_after
from lrtag.papers.zennaki2016.elman import ElmanTagger
from lrtag.tagging.loading import Pipeline
from lrtag.training.supervised import train_on_gold

if TYPE_CHECKING:
    from lrtag.workbench.train_tagger import Training


def fine_tune(start: Pipeline, train: Document, dev: Document | None, how: "Training") -> Pipeline:
    tagger, rng = start.tagger, np.random.default_rng(how.seed)
    if tagger.takes_pos and how.field != tagger.field:
        raise UsageError(f"This model tags {tagger.field.name}. Add --field {tagger.field.name}.")

    def labelled(document: Document) -> Labelled:
        return Labelled(start.prepared(document), document.labelled(how.field).annotation)

    gold, held_out = labelled(train), labelled(dev) if dev else None
    labels = labels_after(tagger, gold)
    if isinstance(tagger, ElmanTagger):
        from lrtag.papers.zennaki2016 import elman_training

        tuned = elman_training.fine_tune(tagger, gold, how.field, labels, dev=held_out, rng=rng)
        return replace(start, tagger=tuned)
    if not isinstance(tagger, BilstmTagger):
        raise UsageError("--init takes a model from `build`, `train-rnn` or `--arch bilstm`.")
    trained = train_on_gold(
        tagger, gold, rng, field=how.field, labels=labels, threads=how.threads, dev=held_out
    )
    return replace(start, tagger=trained)
