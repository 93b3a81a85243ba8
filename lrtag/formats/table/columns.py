"""What a column holds, as told by its name and by its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, zip_longest

from lrtag.data.fields import tidy_label
from lrtag.data.sentences import COLUMN_NAMES
from lrtag.data.tagsets import LEXICOGRAPHER_FILES, UD_TAGS, UD_TO_PETROV, is_one_slip_from

FORM_NAMES = frozenset({"form", "forms", "word", "words", "token", "tokens", "wordform"})
POS_NAMES = frozenset({"pos", "postag", "postags", "partofspeech", "wordclass"})
LABEL_NAMES = POS_NAMES | {"tag", "tags", "label", "labels"}
SENTENCE_NAMES = frozenset(
    f"{stem}{end}" for stem in ("sentence", "sent") for end in ("", "id", "no", "nr", "number")
)
ID_NAMES = frozenset({"id", "tokenid", "wordid"})
COLUMN_NUMBERS = {name.lower(): number for number, name in enumerate(COLUMN_NAMES)}
OTHER_NAMES = frozenset(
    {*LABEL_NAMES, *SENTENCE_NAMES, *ID_NAMES, *COLUMN_NUMBERS, "supersense", "gloss"} - FORM_NAMES
)
TITLE_ROWS = 20
# "Word" and "form" in the languages in which linguists most often write.
_FOREIGN_FORM_NAMES = FORM_NAMES | {
    *("mot", "forme", "palabra", "forma", "palavra", "parola", "wort", "wortform", "woord"),
    *("kata", "neno", "kelime", "слово", "словоформа", "كلمة", "الكلمة", "शब्द", "词", "詞"),
}
_KNOWN_TAGS = frozenset({*UD_TAGS, *UD_TO_PETROV.values(), *LEXICOGRAPHER_FILES} - {"."})
_NUMBER = re.compile(r"[0-9]+|'?[0-9]+[-.][0-9]+")


def column_name(cell: str) -> str:
    """`Part of speech (UD)` as `partofspeech`."""
    return re.sub(r"(?<=\w) *\([^()]*\)|[\W_]", "", cell.lower())


def is_known_tag(cell: str) -> bool:
    return cell.upper() in _KNOWN_TAGS or tidy_label(cell) in _KNOWN_TAGS


class Column:
    """Some of the cells of a column."""

    def __init__(self, place: int, cells: Iterable[str]) -> None:
        self.place = place
        self.filled = [cell for cell in cells if cell not in ("", "_")]
        self.counts = Counter(self.filled)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], width: int = 0) -> list["Column"]:
        columns = zip_longest(*rows, [""] * width, fillvalue="")
        return [cls(place, cells) for place, cells in enumerate(columns)]

    def share(self, cells: Iterable[str]) -> float:
        return sum(map(self.counts.__getitem__, cells)) / max(len(self.filled), 1)

    @cached_property
    def has_known_tags(self) -> bool:
        return self.share(filter(is_known_tag, self.counts)) > 0.5

    @cached_property
    def has_numbers(self) -> bool:
        return self.share(filter(_NUMBER.fullmatch, self.counts)) > 0.9

    @cached_property
    def has_sentences(self) -> bool:
        return self.share(cell for cell in self.counts if cell.count(" ") > 1) > 0.5

    @cached_property
    def steps(self) -> Counter[str]:
        """How each whole number follows the one before: "same", "next", "restart" or "other"."""
        numbers = [int(cell) for cell in self.filled if cell.isdecimal() and len(cell) < 12]
        return Counter(
            "next" if b == a + 1 else "same" if b == a else "restart" if b <= 1 else "other"
            for a, b in pairwise(numbers)
        )

    @property
    def counts_words(self) -> bool:
        return self.has_numbers and self.steps["next"] > self.steps["same"] + self.steps["other"]

    @property
    def counts_sentences(self) -> bool:
        return self.has_numbers and self.steps["same"] > max(
            self.steps["next"], self.steps["other"]
        )

    def repeats_like_tags(self) -> bool:
        return len(self.filled) >= 20 and 1 < len(self.counts) <= 0.4 * len(self.filled) + 4


def is_header(first: Sequence[str], words: Column, tags: Column) -> bool | None:
    """Whether a first row with unknown names is a header, given the rows below it.

    None means that it may well be one, or a word with a rare tag.
    """
    word, tag = ([*first, *[""] * (n + 1)][n] for n in (words.place, tags.place))
    if not tags.filled or is_known_tag(tag) or tag.lower() in map(str.lower, tags.counts):
        return False
    if column_name(word) in _FOREIGN_FORM_NAMES or column_name(tag) in OTHER_NAMES:
        return True
    if not tag or any(is_one_slip_from(tag.upper(), x.upper()) for x in tags.counts if len(x) > 2):
        return False
    if any(map(str.islower, tag)) and tags.share(x for x in tags.counts if x == x.upper()) > 0.9:
        return True
    if tags.has_known_tags and not tag.isascii():
        return True
    rare = tags.share(cell for cell, count in tags.counts.items() if count == 1)
    is_long = len(tag) > max(map(len, tags.counts)) + 2 and len(tags.filled) > 5
    is_capitalised = tag.istitle() and all(x == x.lower() for x in tags.counts)
    return None if rare < 0.03 or is_long or is_capitalised or tags.has_known_tags else False
