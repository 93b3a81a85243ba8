"""Deciding which of a model's labels a document gains, and under which keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import repeat

from lrtag.data.fields import NOTHING, POS, XPOS_FIELD, Field
from lrtag.errors import UsageError
from lrtag.formats import text
from lrtag.formats.native.columns import (
    Columns,
    has_category,
    imply_punctuation,
    mark_unknown,
    tidy,
)
from lrtag.formats.native.passages import (
    OWN_POS,
    Passage,
    Word,
    in_batches,
)
from lrtag.formats.registry import Labeller, Writing
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log


def replaced(writing: Writing) -> str:
    """What the user allows to be replaced: "", "guesses" or "all"."""
    choice = writing.choices.get("replace", "")
    if choice not in ("", "guesses", "all"):
        raise UsageError("--write replace takes `guesses` or `all`.")
    return choice


class Filling:
    """`surveyed` is a first pass through the document, which shows what it holds."""

    def __init__(
        self,
        surveyed: Iterable[Passage],
        source: Source,
        reader: text.Reader,
        label: Labeller,
        writing: Writing,
    ) -> None:
        self.writing, self.replaces = writing, replaced(writing)
        self._file, self._reader, self._label = source.name, reader, label
        self._added = self._kept = self._words = 0
        self._filled = Counter[str]()  # by key, the words whose label is to stay
        self.categories = Counter[str]()  # the document's own parts of speech
        self._has_features = self._keeps_guesses = False
        self._survey(surveyed)
        self._spellings = {name.lower(): name for name, _ in self.categories.most_common()[::-1]}
        self.keys = {field: field.key for field in writing.fields}
        # Labels from another tagset are kept apart from the document's own parts of speech.
        is_blank = not (self.categories or self._filled["upos"])
        if POS in self.keys and (is_blank or self._shares_tagset(POS)):
            self.keys[POS] = OWN_POS
        elif XPOS_FIELD in self.keys and self._shares_tagset(XPOS_FIELD):
            self.keys[XPOS_FIELD] = OWN_POS

    def _survey(self, passages: Iterable[Passage]) -> None:
        found, guessed, featureless = defaultdict[str, int](int), Counter[str](), 0
        for passage in passages:
            self._words += len(passage.words) or bool(passage.text.strip())
            for word in passage.words:
                if OWN_POS in word.labels:
                    self.categories[tidy(word.labels[OWN_POS])] += 1
                elif OWN_POS in word.guesses and not self.replaces:
                    guessed[tidy(word.guesses[OWN_POS])] += 1
            imply_punctuation(passage)
            for word in passage.words:
                for key in word.labels if self.replaces else {*word.labels, *word.guesses}:
                    found[key] += 1
                self._has_features |= "feats" in word.labels
                featureless += "feats" not in word.labels and has_category(word)
        self.categories = self.categories or guessed
        self._filled.update(found, feats=featureless * self._has_features)

    def _shares_tagset(self, field: Field) -> bool:
        tagset = {label.lower() for label in self.writing.tagsets.get(field, self.categories)}
        shared = sum(count for name, count in self.categories.items() if name.lower() in tagset)
        return shared > self.categories.total() / 2

    @property
    def open_keys(self) -> list[str]:
        """The keys under which some word may gain a label."""
        keys = self.keys.values()
        return [key for key in keys if self.replaces == "all" or self._filled[key] < self._words]

    def labelled(self, passages: Iterable[Passage]) -> Iterator[list[Passage]]:
        """The passages in batches, with what each word gains in its `new`."""
        is_xpos = self.keys.get(POS) == "upos" or self.keys.get(XPOS_FIELD) == OWN_POS
        is_xpos |= POS not in self.keys and self._filled["upos"] > 0
        for batch in in_batches(passages, self._reader, self._file):
            if words := [word for passage in batch for word in passage.words]:
                for passage in batch:
                    imply_punctuation(passage)
                sentences = Columns(self._file, "xpos" if is_xpos else "upos").sentences(batch)
                for field in self.writing.fields:
                    sentences = mark_unknown(sentences, field, repeat(False))
                sentences = self._label(sentences)
                for field, key in self.keys.items():
                    self._take(words, key, field.with_guesses().read(sentences))
            yield batch

    def _take(self, words: list[Word], key: str, labels: list[str | None]) -> None:
        for word, label in zip(words, labels, strict=True):
            is_own = key in word.labels or (
                key == "feats" and self._has_features and has_category(word)
            )
            old = word.labels.get(key) or word.guesses.get(key)
            if not label or (label == NOTHING and not old):
                continue
            if key == OWN_POS:
                label = self._spellings.get(label.lower(), label)
            may_replace = self.replaces == "all" or (self.replaces and not is_own)
            if ((old or is_own) and not may_replace) or tidy(old or "") == label:
                self._kept += bool(old)
                self._keeps_guesses |= bool(old) and not (is_own or self.replaces)
            else:
                word.new[key] = "" if label == NOTHING else label
                self._added += 1

    def report(self) -> None:
        hint = " With --write replace=guesses, earlier guesses are renewed." * self._keeps_guesses
        counts = f"{self._added:,}", f"{self._kept:,}"
        log.info("%s: %s labels added, and %s left as they were.%s", self._file, *counts, hint)
