"""What UD asks of every sentence and other formats lack: a `sent_id`, a `text` and a tree."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise

from lrtag.data.arrays import Memo
from lrtag.data.fields import misc_value
from lrtag.data.sentences import DEPREL, FORM, HEAD, ID, MISC, Sentences

_SENT_ID = re.compile(r"^#\s*sent_id\s*=", re.MULTILINE)
_TEXT = re.compile(r"^#\s*text\s*=", re.MULTILINE)
PLACEHOLDER_NOTE = "# tree = placeholder\n"


def surface_texts(sentences: Sentences) -> list[str]:
    """Each sentence's tokens, with a space after those that lack `SpaceAfter=No`."""
    forms, misc = list(sentences.forms), list(sentences.columns[MISC])
    for word, size, cells in sentences.ranges():
        forms[word : word + size] = [cells[FORM], *[""] * (size - 1)]
        misc[word : word + size] = [cells[MISC], *["SpaceAfter=No"] * (size - 1)]
    spaces = Memo[str, str](lambda cell: " " * (misc_value(cell, "SpaceAfter") != "No"))
    tokens = list(map(str.__add__, forms, map(spaces.__getitem__, misc)))
    return ["".join(tokens[a:b]).rstrip(" ") for a, b in pairwise(sentences.offsets.tolist())]


class Completer:
    """Completes the consecutive batches of one file.

    A new `sent_id` is the sentence's number after a hash of how the file starts, so that files
    that were written apart, such as two rounds of annotation, can be joined without a clash.
    """

    def __init__(self, heads: bool = False) -> None:
        self._heads, self._name, self._done = heads, "", 0

    def __call__(self, sentences: Sentences) -> Sentences:
        if not all(_SENT_ID.search(notes) and _TEXT.search(notes) for notes in sentences.comments):
            texts = surface_texts(sentences)
            self._name = self._name or _name_of(texts)
            comments = map(self._completed, count(self._done + 1), sentences.comments, texts)
            sentences = replace(sentences, comments=list(comments))
        self._done += len(sentences)
        return with_placeholder_heads(sentences) if self._heads else sentences

    def _completed(self, number: int, comments: str, text: str) -> str:
        if not (comments and _SENT_ID.search(comments)):
            comments += f"# sent_id = {self._name}-{number}\n"
        return comments if _TEXT.search(comments) else f"{comments}# text = {text}\n"


def with_lasting_ids(sentences: Sentences) -> Sentences:
    """Sentences of plain text are named by their lines, as those of any other text are too. A hash
    of each one's words keeps the names apart when rounds of annotation are joined."""
    if not sentences.from_text:
        return sentences
    pairs = zip(sentences.comments, surface_texts(sentences), strict=True)
    key = "# sent_id = "
    return replace(
        sentences, comments=[c.replace(key, f"{key}{_name_of([t])}-", 1) for c, t in pairs]
    )


def _name_of(texts: Sequence[str]) -> str:
    """A short name for a file that starts with these sentences."""
    return "s" + hashlib.blake2s("\n".join(texts[:50]).encode(), digest_size=4).hexdigest()


def with_placeholder_heads(sentences: Sentences) -> Sentences:
    """In a sentence without any head, the first word becomes the root and the others its `dep`."""
    heads, relations = list(sentences.columns[HEAD]), list(sentences.columns[DEPREL])
    comments = list(sentences.comments)
    for number, (start, stop) in enumerate(pairwise(sentences.offsets.tolist())):
        if {*heads[start:stop], *relations[start:stop]} == {"_"}:
            heads[start:stop] = ["0", *[sentences.columns[ID][start]] * (stop - start - 1)]
            relations[start:stop] = ["root", *["dep"] * (stop - start - 1)]
            comments[number] += PLACEHOLDER_NOTE
    return replace(
        sentences.with_column(HEAD, heads).with_column(DEPREL, relations), comments=comments
    )
