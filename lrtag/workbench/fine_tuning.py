"""Training one network of a model further on a little annotation."""

from dataclasses import replace

import numpy as np

from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.datasets import Dataset
from lrtag.data.fields import POS, Field
from lrtag.errors import UsageError
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.model.network import Network
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Component, with_tags
from lrtag.papers.zennaki2016.elman import ElmanTagger
from lrtag.runtime.run import Run
from lrtag.training.supervised import codecs_for, labels_after, train_on_gold


def fine_tune(
    start: Pipeline, gold: Dataset, file: str, dev: Document | None, field: Field, run: Run
) -> Pipeline:
    """The model with its last network trained on the field. The tokeniser stays as it is."""
    if len(start.fields) > 1:
        raise UsageError("This model has several fields. Fine-tune it with `lrtag build --init`.")
    *earlier, last = start.components
    (own,), rng = start.fields, np.random.default_rng(run.seed)
    needs_pos = bool(start.head(own).needs)
    if needs_pos and field != own:
        raise UsageError(f"This model tags {own.name}. Add --field {own.name}.")
    if needs_pos:
        gold = replace(gold, corpus=_with_pos(start, gold, file))
    held_out = Labelled(start.prepared(dev, own), dev.labelled(field).annotation) if dev else None

    tuned: Component
    if isinstance(last, ElmanTagger):
        from lrtag.papers.zennaki2016 import elman_training

        labelled = gold.labelled(field)
        labels = labels_after(last.labels, labelled.annotation.labels)
        tuned = elman_training.fine_tune(
            last, labelled, field, labels, dev=held_out, rng=rng, run=run
        )
    elif isinstance(last, Network):
        network = Network(last.backbone, {field: last.outputs[own]})
        codecs, scored = codecs_for(gold, [field], network), {field: held_out} if held_out else None
        tuned = train_on_gold(network, gold, rng, codecs=codecs, run=run, dev=scored)
        tuned = tuned.with_new_bundles()
    else:
        raise UsageError("--init takes a model from `build`, `train-rnn` or `--arch bilstm`.")
    return replace(start, components=[*earlier, tuned], fields=(field,))


def _with_pos(model: Pipeline, gold: Dataset, file: str) -> Corpus:
    if taggers := [head for head in model.heads if head.field == POS]:
        return with_tags(taggers, gold.corpus)
    if POS not in gold.labels:
        raise documents.lacks_pos(file)
    return gold.corpus.with_tags(POS.name, gold.labels[POS].best())
