"""The glosser, ready to tag: one head for a word's morphs, and one for their glosses."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Floats, Ints, offsets_of, run_numbers, spans
from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import GLOSS, MORPHS, TRANSLATION, UNKNOWN_GLOSS, Field
from lrtag.formats.model_file import Stored
from lrtag.model.glosses.analyses import Analysis, Entry, Morph
from lrtag.model.glosses.context import Text, choices_in
from lrtag.model.glosses.morphology import Lexicon, Morphology
from lrtag.model.glosses.ranker import Ranker
from lrtag.model.glosses.reading import Conventions, Reader
from lrtag.model.tagger import Guesses, Head


@dataclass(frozen=True, eq=False)
class Glosser:
    entries: Mapping[Entry, int]  # how often each occurs in the gold
    lexicon: Lexicon
    conventions: Conventions
    rankers: Sequence[Ranker]  # a second one is for sentences that have a translation

    @property
    def heads(self) -> Sequence[Head]:
        return [GlossHead(self, MORPHS), GlossHead(self, GLOSS)]

    def for_language(self, language: str | None) -> Self:
        return self

    @cached_property
    def _reader(self) -> Reader:
        return Reader(Morphology(self.entries, self.lexicon), self.conventions)

    def guesses(self, corpus: Corpus) -> dict[Field, Guesses]:
        """Each word's morphs and glosses. Any that are in `corpus.tags` limit the choice."""
        text, labels = self._reader.text(corpus)
        table, sizes = text.table, np.diff(text.table.offsets)[text.numbers]
        offsets = offsets_of(sizes)
        owners, chances = run_numbers(offsets), self._chances(text, offsets)
        rows = spans(table.offsets[text.numbers], sizes)
        # Analyses that differ only in their morphs stand together for their gloss.
        glosses = Annotation.of_values([gloss for _, gloss in labels])
        groups = np.unique(owners * np.int64(len(labels) + 1) + glosses.tags[rows], False, True)[1]
        best = np.lexsort((-chances, -np.bincount(groups, chances)[groups], owners))[offsets[:-1]]
        found: dict[Field, Guesses] = {}
        for field, own in zip((MORPHS, GLOSS), zip(*labels, strict=True), strict=True):
            tags = Annotation.of_values(own).at(rows)
            sure = np.bincount(owners, chances * (tags.tags == tags.tags[best][owners]))
            if field == GLOSS:  # a gloss with a gap is never right
                sure *= np.array([*(UNKNOWN_GLOSS not in x for x in tags.labels), 1])[
                    tags.tags[best]
                ]
            found[field] = Guesses(tags.at(best).renamed(str), sure.astype(np.float32))
        return found

    def _chances(self, text: Text, offsets: Ints) -> Floats:
        """For each word's candidates, one word after another."""
        chances, lengths = np.ones(offsets[-1]), np.diff(text.offsets)
        rankers = np.repeat(np.diff(text.translations.offsets) > 0, lengths) * (
            len(self.rankers) - 1
        )
        for number, ranker in enumerate(self.rankers):
            choices = choices_in(text, rankers == number)
            if len(choices.words):
                places = spans(offsets[choices.words], np.diff(choices.offsets))
                chances[places] = ranker.probabilities(text, choices)
        return chances

    def stored(self) -> Stored:
        knowledge = json.dumps([list(self.entries.items()), self.lexicon], ensure_ascii=False)
        header = {
            "field": GLOSS.name,
            "words": len({entry.word for entry in self.entries}),
            "stems": len({entry.analysis.stem for entry in self.entries}),
            "listed_morphs": len(self.lexicon),
            "uses_translations": len(self.rankers) > 1,
            "conventions": self.conventions._asdict(),
        }
        packed = np.frombuffer(knowledge.encode(), np.uint8)
        stored = Stored("glosser", header, {"knowledge": packed})
        for number, ranker in enumerate(self.rankers):
            stored = stored.including(f"ranker{number}", ranker.stored())
        return stored

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        listed, lexicon = json.loads(stored.arrays["knowledge"].tobytes())
        entries = {}
        for (word, (prefixes, stem, suffixes), pieces), count in listed:
            before, after = (tuple(map(Morph._make, side)) for side in (prefixes, suffixes))
            entries[Entry(word, Analysis(before, Morph(*stem), after), tuple(pieces))] = count
        count = 1 + stored.header["uses_translations"]
        rankers = [Ranker.restore(stored.part(f"ranker{number}")) for number in range(count)]
        return cls(entries, lexicon, Conventions(**stored.header["conventions"]), rankers)


@dataclass(frozen=True, eq=False)
class GlossHead(Head):
    glosser: Glosser
    field: Field

    @property
    def heeds(self) -> tuple[Field, ...]:
        return (TRANSLATION,) * (len(self.glosser.rankers) > 1)

    @property
    def width(self) -> int:
        return 600

    def guess(self, corpus: Corpus, confidence: bool = False) -> Guesses:
        # The glosses must be those of the morphs that the first head has just chosen.
        if self.field == MORPHS or self.glosser not in corpus.computed:
            corpus.computed[self.glosser] = self.glosser.guesses(corpus)
        annotation, chances = corpus.computed[self.glosser][self.field]
        return Guesses(annotation, chances if confidence else None)
