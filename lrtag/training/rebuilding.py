"""A quick rebuild after more annotation: the old networks are only fine-tuned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lrtag.data.corpus import positions
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.data.tagsets import LEXICOGRAPHER_FILES, UD_TAGS
from lrtag.features.extra_inputs import Lexicon
from lrtag.model.combination import same_tagset
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import Network, Output
from lrtag.training.self_training import SelfTraining
from lrtag.training.supervision import Course

_EFFORT = 0.5


@dataclass(frozen=True)
class Rebuilding:
    networks: Sequence[Network]  # those of the old model
    gold: Dataset

    def fine_tuned(self, course: Course, lexicon: Lexicon | None) -> Network | None:
        """The old model's network for these fields after more training, or None if it has none
        with the same tagsets and inputs. It remembers what it learned from raw text."""
        for network in self.networks:
            if self._fits(network, course, lexicon):
                outputs = {f: self._without_stale(f, network.outputs[f]) for f in course.fields}
                backbone = network.backbone
                if lexicon:
                    extra = replace(backbone.embedder.extra, lexicon=lexicon)
                    backbone = replace(backbone, embedder=replace(backbone.embedder, extra=extra))
                start = Network(backbone, outputs)
                return SelfTraining(start, self.gold, course).fine_tuned(start, _EFFORT)
        return None

    def _fits(self, network: Network, course: Course, lexicon: Lexicon | None) -> bool:
        extra, labels = network.backbone.embedder.extra, self.gold.labels
        return (
            all(field in network.outputs and field in labels for field in course.fields)
            and all(
                same_tagset(field, network.outputs[field].codec.labels, labels[field].labels)
                for field in course.fields
            )
            and bool(extra.pos) == bool(course.inputs)
            and (lexicon is None or lexicon.labels == extra.listed)
        )

    def _without_stale(self, field: Field, output: Output) -> Output:
        """A label of the user's own that the gold no longer has was corrected or renamed."""
        if output.codec.bundles:
            return output
        current = {*self.gold.labels[field].labels, *UD_TAGS, *LEXICOGRAPHER_FILES}
        labels = [label for label in output.codec.labels if label in current]
        kept = positions(output.codec.labels, labels)
        return Output(LabelCodec(labels), output.weights[:, kept], output.bias[kept])
