"""Raw text as a training run wants it."""

from collections.abc import Sequence

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.segment.tokenizer import Tokenizer


def read_raw(files: Sequence[Source], tokenizer: Tokenizer, recipe: str) -> Corpus:
    """The text as the gold would have split it.

    Every eighth sentence keeps its contractions, so that the tagger also knows them whole. The
    published recipe takes the tokens as they are.
    """
    parts = []
    for file in files:
        document = documents.load(file, reader=tokenizer.reader("prose"))
        words, tokens = document.corpus, document.tokens()[0]
        if recipe == "mse" and document.from_text:
            parts.append(tokens)
        elif recipe == "mse" or not document.ranges:
            parts.append(words)
        else:
            whole = np.arange(len(words)) % 8 == 7
            parts += [words.take(np.flatnonzero(~whole)), tokens.take(np.flatnonzero(whole))]
    return Corpus.join(parts)
