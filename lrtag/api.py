"""The Python interface, over the same code as the commands."""

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise

import conllu
from conllu.parser import parse_dict_value
from conllu.serializer import serialize_field

from lrtag.arrays import pick
from lrtag.corpus import Corpus
from lrtag.errors import UsageError
from lrtag.fields import Field
from lrtag.formats import model_file, streams
from lrtag.formats.streams import Source, StrPath
from lrtag.recipes import build as building
from lrtag.sentences import FEATS, MISC
from lrtag.taggers.base import decode
from lrtag.taggers.storage import restore_tagger
from lrtag.threads import granted


class Model:
    """A trained tagger, from `build` or `load`."""

    def __init__(self, stored: model_file.Stored, name: str, threads: int | None) -> None:
        self._stored = stored
        self._tagger = restore_tagger(stored, name)
        self._threads = threads or granted()

    @property
    def field(self) -> str:
        return self._tagger.field.name

    @property
    def labels(self) -> list[str]:
        return list(self._tagger.labels)

    def save(self, path: StrPath) -> None:
        with streams.output(path) as stream:
            stream.write(model_file.dumps(self._stored))

    def tag(self, words: Sequence[str]) -> list[str]:
        """The labels of one sentence's words. `tag_sentences` is much faster for many."""
        return self.tag_sentences([words])[0]

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        given = list(sentences)
        if any(isinstance(sentence, str) for sentence in given):
            raise UsageError("A sentence is a list of words, not a string: try text.split().")
        corpus = Corpus.of_sentences(given)
        tags, _ = decode(self._tagger, corpus, self._threads)
        labels = pick(self._tagger.labels, tags)
        return [labels[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]

    def tag_token_lists(self, sentences: Iterable[conllu.TokenList]) -> list[conllu.TokenList]:
        """Copies of the sentences with the model's field set on each word."""
        copies = [
            conllu.TokenList(list(map(conllu.Token, s)), conllu.Metadata(s.metadata))
            for s in sentences
        ]
        words = [[token for token in copy if isinstance(token["id"], int)] for copy in copies]
        tagged = self.tag_sentences([[token["form"] for token in tokens] for tokens in words])
        for tokens, labels in zip(words, tagged, strict=True):
            for token, label in zip(tokens, labels, strict=True):
                _set_label(token, self._tagger.field, label)
        return copies


def _set_label(token: conllu.Token, field: Field, label: str) -> None:
    if field.column != MISC:
        token[field.name] = parse_dict_value(label) if field.column == FEATS else label
    if field.has_catch_all:
        misc = field.misc_with(serialize_field(token.get("misc") or None), label)
        token["misc"] = parse_dict_value(misc)


def load(path: StrPath, *, threads: int | None = None) -> Model:
    source = Source(path)
    return Model(model_file.read(source), source.name, threads)


def build(
    gold: StrPath | Iterable[StrPath],
    raw: StrPath | Iterable[StrPath] = (),
    *,
    field: str = "upos",
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """Train a tagger from annotated CoNLL-U and any raw text, as `lrtag build` does."""

    def files(paths: StrPath | Iterable[StrPath]) -> list[Source]:
        return streams.sources([paths] if isinstance(paths, str | os.PathLike) else paths, encoding)

    built = building.build(files(gold), files(raw), Field.named(field), seed, threads or granted())
    return Model(built.model, "the new model", threads)
