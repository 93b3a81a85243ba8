"""lrtag in a spaCy pipeline: `nlp.add_pipe("lrtag", config={"model": "my.lrtag"})`.

spaCy imports this module through an entry point whenever it makes a pipeline, with or without
lrtag in it. So the rest of lrtag is imported only when a model is loaded.
"""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import lrtag

if TYPE_CHECKING:
    import conllu

    from lrtag.api import Model

_FILE = "model.lrtag"  # inside a saved pipeline

Token.set_extension("lrtag", default=None, force=True)


@Language.factory(  # type: ignore[untyped-decorator]
    "lrtag",
    default_config={"lang": None},
    assigns=["token.pos", "token.tag", "token.morph", "token.lemma", "token._.lrtag"],
)
def make_component(nlp: Language, name: str, model: str, lang: str | None) -> "Component":
    """`model` is a path. `lang` chooses among the languages of a model from `train-rnn`."""
    return Component(model, lang)


class Component:
    """Labels spaCy's own tokens. Fields that spaCy has no place for go into `token._.lrtag`."""

    def __init__(self, path: str, lang: str | None = None) -> None:
        self._path, self._lang = path, lang
        # A saved pipeline brings its own copy of the model, and its path may be gone.
        self._model = lrtag.load(path, lang=lang) if os.path.exists(path) else None

    def _loaded(self) -> "Model":
        self._model = self._model or lrtag.load(self._path, lang=self._lang)
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        from conllu import Token as Word
        from conllu import TokenList

        for batch in minibatch(docs, batch_size):
            sentences = [sentence for doc in batch for sentence in self._sentences(doc)]
            given = [
                TokenList([Word(id=n, form=t.text, upos=t.pos_ or "_") for n, t in enumerate(s, 1)])
                for s in sentences
            ]
            fields = self._loaded().fields
            for tokens, words in zip(sentences, self._loaded().tag_token_lists(given), strict=True):
                for token, word in zip(tokens, words, strict=True):
                    _label(token, word, fields)
            for space in (token for doc in batch for token in doc if token.is_space):
                _label(space, Word(upos="SPACE", xpos="_SP", lemma=space.text, feats=None), fields)
            yield from batch

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """Without white space. If nothing before has found sentences, the model finds them."""
        words = [token for token in doc if not token.is_space]
        if doc.has_annotation("SENT_START"):
            starts = [sentence.start_char for sentence in doc.sents]
        else:
            starts = self._loaded().sentence_starts(doc.text)
        return [list(own) for _, own in groupby(words, lambda t: bisect_right(starts, t.idx))]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._loaded().to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._model = lrtag.Model.from_bytes(data, self._lang)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self._loaded().save(Path(path) / _FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._model = lrtag.load(Path(path) / _FILE, lang=self._lang)
        return self


def _label(token: Token, word: "conllu.Token", fields: list[str]) -> None:
    if "upos" in fields:
        # spaCy's POS holds only UD's tags, so a project's own are left to its free-form tag.
        is_universal = word["upos"] in IDS
        token.pos_ = word["upos"] if is_universal else ""
        if not (is_universal and token.tag):
            token.tag_ = word["upos"]
    if "xpos" in fields:
        token.tag_ = word["xpos"]
    if "feats" in fields:
        token.set_morph({name: value or "Yes" for name, value in (word["feats"] or {}).items()})
    if "lemma" in fields:
        token.lemma_ = word["lemma"]
    if word.get("misc"):
        token._.lrtag = {**(token._.lrtag or {}), **word["misc"]}
