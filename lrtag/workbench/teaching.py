"""From the files that have been read to the sources of supervision, in their order."""

from collections.abc import Sequence
from dataclasses import dataclass

from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.data.sentences import MISC
from lrtag.formats.documents import Document
from lrtag.neural.pretrained import Transformer
from lrtag.runtime.run import Run
from lrtag.training.encoder_abroad import EncoderAbroad
from lrtag.training.outside_teacher import GoldWithOutsideTeacher
from lrtag.training.self_training import Gold
from lrtag.training.supervision import Supervision


@dataclass(frozen=True)
class Teaching:
    gold: Dataset | None
    sources: Sequence[Document]
    target: Document | None
    relatives: Sequence[tuple[str, Dataset]]  # each with its file's name
    encoder: str | None
    skip_long: bool

    def sources_for(
        self, fields: Sequence[Field], run: Run
    ) -> tuple[Gold | None, list[Supervision], list[Corpus]]:
        """The gold, what is borrowed, and the text that comes with that, as in `Materials`."""
        # Encoders come first, so that one that cannot be loaded fails before any long work.
        gold, last = self._gold(run), self._encoder_abroad(fields, run)
        borrowed, text = list[Supervision](), []
        if self.target:
            from lrtag.training.translation import Translation  # these two load numba

            translation = Translation.aligned(self.sources, self.target, run, self.skip_long)
            borrowed.append(translation)
            text.append(translation.target)
        if self.relatives:
            from lrtag.training.related_language import Relatives

            borrowed.append(Relatives(self.relatives, self.gold))
        return gold, [*borrowed, *last], text

    def _gold(self, run: Run) -> Gold | None:
        if self.gold and self.encoder:
            return GoldWithOutsideTeacher(self.gold, Transformer(self.encoder, run))
        return Gold(self.gold) if self.gold else None

    def _encoder_abroad(self, fields: Sequence[Field], run: Run) -> list[Supervision]:
        """An encoder learns from other languages the fields that the gold lacks."""
        wanted = [field for field in fields if not (self.gold and field in self.gold.labels)]
        if not (self.encoder and wanted):
            return []
        translated = [
            Dataset.of_labelled(source.labelled(field), field)
            for source in self.sources
            for field in filter(source.has, wanted)
        ]
        # A source's labels are usually a tagger's guesses, and a treebank's are not.
        groups = [data.only(wanted) for _, data in self.relatives], translated
        for_meaning = any(field.column == MISC for field in wanted)
        return [EncoderAbroad(Transformer(self.encoder, run, for_meaning), groups)]
