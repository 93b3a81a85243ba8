"""Plain text to sentences of words, whether it is running text or tokenised already."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Self

from lrtag.data.arrays import Bools
from lrtag.data.corpus import Corpus
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats import registry, running, text
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log
from lrtag.segment import characters as ch
from lrtag.segment import rows
from lrtag.segment.learned import Segmenter
from lrtag.segment.units import Text, Units
from lrtag.segment.version1 import rules

# A line break ends a sentence unless the line is wrapped; always; or is the only thing that does.
Lines = Literal["prose", "apart", "sentences"]

_RAW_BYTES = 3_000_000  # of raw text to learn from
_SAMPLE, _TAIL = 20_000, 4000  # characters
_MARGIN = 300  # characters at the edge of a sample, where a sentence end lacks its context
_REMEDY = "Build a model from annotated text of this kind, or put spaces between the words."


@dataclass(frozen=True)
class Tokenizer:
    """With no arguments, it follows Unicode's properties alone."""

    segmenter: Segmenter | rules.Rules = field(default_factory=Segmenter)

    @classmethod
    def learn(cls, gold: Sequence[Document], raw: Sequence[Source] = ()) -> Self:
        """The start of each `raw` file is looked at, and can still be read afterwards."""
        if not gold:
            return cls()
        texts = [source for source in raw if registry.format_of(source).name == "text"]
        sample = "\n".join(source.beginning(_RAW_BYTES // len(texts)) for source in texts)
        return cls(Segmenter.learn(gold, text.in_nfc(sample)))

    def stored(self) -> Stored:
        return self.segmenter.stored()

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return cls((rules.Rules if stored.kind == rules.KIND else Segmenter).restore(stored))

    def summary(self) -> dict[str, Any]:
        """What was learned, for `info`."""
        return self.segmenter.summary()

    @property
    def contractions(self) -> list[str]:
        """The gold's multiword tokens, in lower case."""
        return sorted(self.segmenter.multiword)

    def reader(self, lines: Lines = "apart", always: bool = False) -> text.Reader:
        """Unless `always`, only text that is not tokenised yet gets tokenised."""
        reader = text.Reader(
            partial(self._parse, lines, always),
            _announce,
            partial(self._is_running, always),
            self.segmenter.are_words,
            None if lines == "sentences" else partial(self._last_end, lines),
        )
        return reader.silent if always else reader

    def _parse(self, lines: Lines, always: bool, piece: text.Piece) -> Sentences:
        if always or piece.running:
            tokens, ends = self._cut(text.in_nfc(piece.chunk.text), lines, piece.column)
            if not len(tokens):
                raise DataError("it holds no words. Check the step that made it.", piece.file)
            self._require_known_script(tokens, piece, always)
            paragraphs = lines == "prose" and self.segmenter.marks_paragraphs
            sentences = rows.sentences_of(tokens, ends, piece, paragraphs)
        else:
            sentences = text.parse(piece)
        self._refuse_clauses(sentences)
        if not self.segmenter.multiword:
            return sentences
        words = self.segmenter.multiword.split(Corpus.of_forms(sentences.forms, sentences.offsets))
        return rows.with_ranges(sentences, words)

    def _cut(self, string: str, lines: Lines, column: int = 0) -> tuple[Units, Bools]:
        """The tokens, and whether a sentence ends with each."""
        wraps = self.segmenter.wrapped_lines(string, column) if lines == "prose" else None
        tokens = self.segmenter.tokens(Text(string, wraps))
        is_plain = lines == "sentences" or not len(tokens)
        return tokens, tokens.ends_line if is_plain else self.segmenter.ends(tokens)

    def _last_end(self, lines: Lines, string: str) -> int:
        """Where a sentence starts near the end of a text that goes on; 0 if none does."""
        for start in (max(len(string) - _TAIL, 0), 0):
            tokens, ends = self._cut(
                string[start:], lines, start - string.rfind("\n", 0, start) - 1
            )
            starts = start + tokens.starts[1:][ends[:-1]]
            starts = starts[(starts > start + _MARGIN) & (starts < len(string) - _MARGIN)]
            if len(starts):
                return int(starts[-1])
        return 0

    def _is_running(self, always: bool, string: str) -> bool:
        """Whether a text needs cutting, whatever its punctuation shows."""
        if always or self.segmenter.spaceless.main_sort(Text(string[:_SAMPLE])):
            return True
        return self.segmenter.joins_words and not running.marks_inner_spaces(string)

    def _require_known_script(self, tokens: Units, piece: text.Piece, always: bool) -> None:
        sort = self.segmenter.spaceless.main_sort(tokens.text)
        if not sort or sort & self.segmenter.spaceless.sorts:
            return
        fault = "this text has no spaces between its words"
        if self.segmenter.longest_word:
            message = f"{fault}, and the model has not learned to find them in this script."
            raise DataError(f"{message} {_REMEDY}", piece.file, piece.chunk.line)
        by_character = sort & (ch.IDEOGRAPH | ch.HIRAGANA)
        if not (always or by_character):
            message = f"{fault}, and only a model can find them. {_REMEDY}"
            raise DataError(message, piece.file, piece.chunk.line)
        if piece.chunk.line == 1 and not piece.column:
            unit = "character" if by_character else "run of letters"
            log.warning("%s: %s, so each %s is a token. %s", piece.file, fault, unit, _REMEDY)

    def _refuse_clauses(self, sentences: Sentences) -> None:
        """Most letters must not lie in tokens longer than any word of the gold."""
        words = [form for form in sentences.forms[:2000] if form[0].isalpha() and "/" not in form]
        long = [form for form in words if len(form) > self.segmenter.longest_word > 0]
        letters = "".join(long)
        if (
            5 * len(long) > len(words)
            and 2 * len(letters) > sum(map(len, words))
            and len(letters) > 2 * self.segmenter.longest_word
            and len(set(letters)) >= 10
        ):
            raise DataError(
                f"this text seems to lack spaces between its words, as in {quoted(long[0])}, and "
                f"the model has not learned to do without them. {_REMEDY}",
                sentences.file,
                int(sentences.lines[sentences.forms.index(long[0])]),
            )


def _announce(file: str) -> None:
    log.info("%s is running text, so it is being tokenised.", file)
