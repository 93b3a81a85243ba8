"""Short ways to write segmented text: `//` parts sentences, and `~` is a space inside a word."""

from itertools import pairwise

from helpers import chopped, row

from lrtag.formats import conllu, documents, model_file, spacing
from lrtag.segment.tokenizer import Tokenizer


def gold_of(text):
    """CoNLL-U without spacing. `du=de+le` is a multiword token."""
    rows = []
    for sentence in text.split(" // "):
        number = 1
        for token in sentence.split():
            form, _, parts = token.rpartition("=") if "+" in token else ("", "", token)
            words = parts.replace("~", " ").split("+")
            rows += [row(f"{number}-{number + len(words) - 1}", form)] * bool(form)
            rows += [row(number + n, word, "X") for n, word in enumerate(words)]
            number += len(words)
        rows.append("\n")
    return "".join(rows)


def learned(gold, raw=()):
    """The tokeniser as it comes back from a model file."""
    tokenizer = Tokenizer.learn([documents.load(chopped(gold_of(gold)), spacing=True)], raw)
    return Tokenizer.restore(model_file.loads(model_file.dumps(tokenizer.stored()), "model"))


def tokenized(text, tokenizer=None, size=1 << 19):
    reader = (tokenizer or Tokenizer()).reader("prose", always=True)
    return list(documents.stream(chopped(text, size), reader, layout="text"))


def shown(text, tokenizer=None):
    return " // ".join(
        " ".join(form.replace(" ", "~") for form in batch.forms[start:stop])
        for batch in tokenized(text, tokenizer)
        for start, stop in pairwise(batch.offsets.tolist())
    )


def rebuilt(text, tokenizer=None, size=1 << 19):
    """The text after a trip through CoNLL-U."""
    written = "".join(map(conllu.render, tokenized(text, tokenizer, size)))
    return "".join(spacing.running_text(documents.stream(chopped(written), layout="conllu")))
