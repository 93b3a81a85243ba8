"""What UD asks of every sentence and other formats lack: a `sent_id`, a `text` and a tree."""

import hashlib
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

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

    A new `sent_id` is made from the sentence's text, so that files that were written apart, such
    as two rounds of annotation, can be joined without a clash.
    """

    def __init__(self, heads: bool = False) -> None:
        self._heads = heads
        self._copies = Counter[str]()

    def __call__(self, sentences: Sentences) -> Sentences:
        if not all(_SENT_ID.search(notes) and _TEXT.search(notes) for notes in sentences.comments):
            comments = map(self._completed, sentences.comments, surface_texts(sentences))
            sentences = replace(sentences, comments=list(comments))
        return with_placeholder_heads(sentences) if self._heads else sentences

    def _completed(self, comments: str, text: str) -> str:
        if not (comments and _SENT_ID.search(comments)):
            name = hashlib.blake2s(text.encode(), digest_size=5).hexdigest()
            self._copies[name] = copy = self._copies[name] + 1
            comments += f"# sent_id = s{name}{f'-{copy}' * (copy > 1)}\n"
        return comments if _TEXT.search(comments) else f"{comments}# text = {text}\n"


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
