"""The Python interface, over the same code as the commands."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import conllu
from conllu.parser import parse_dict_value
from conllu.serializer import serialize_field

from lrtag.data.arrays import pick
from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import POS, Field
from lrtag.data.sentences import FEATS, MISC
from lrtag.errors import UsageError
from lrtag.formats import conllu as conllu_format
from lrtag.formats import model_file, opening, streams
from lrtag.formats.streams import Chunk, Source, StrPath
from lrtag.model.tagger import annotate
from lrtag.runtime.threads import granted
from lrtag.tagging.loading import Pipeline
from lrtag.tagging.streaming import Tagging, reader_for, steps_for
from lrtag.training import build as building

Paths = StrPath | Iterable[StrPath]


class Model:
    """A trained tagger, from `build` or `load`."""

    def __init__(
        self, stored: model_file.Stored, name: str, lang: str | None, threads: int | None
    ) -> None:
        self._stored = stored
        self._pipeline = Pipeline.restore(stored, name).for_language(lang)
        self._threads = threads or granted()

    @property
    def field(self) -> str:
        return self._pipeline.tagger.field.name

    @property
    def labels(self) -> list[str]:
        return list(self._pipeline.tagger.labels)

    def save(self, path: StrPath) -> None:
        with streams.output(path) as stream:
            stream.write(model_file.dumps(self._stored))

    def tag(self, words: Sequence[str]) -> list[str]:
        """The labels of one sentence's words. `tag_sentences` is much faster for many."""
        return self.tag_sentences([words])[0]

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        given = list(sentences)
        if any(isinstance(sentence, str) for sentence in given):
            raise UsageError("A sentence is a list of words, not a string: try tag_text.")
        corpus = Corpus.of_sentences(given)
        labels = self._labels(self._pipeline.with_pos(corpus, self._threads))
        return [labels[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]

    def tag_token_lists(self, sentences: Iterable[conllu.TokenList]) -> list[conllu.TokenList]:
        """Copies of the sentences with the model's field set on each word."""
        copies = [
            conllu.TokenList(list(map(conllu.Token, s)), conllu.Metadata(s.metadata))
            for s in sentences
        ]
        words = [[token for token in copy if isinstance(token["id"], int)] for copy in copies]
        corpus = Corpus.of_sentences([[token["form"] for token in tokens] for tokens in words])
        tokens = [token for tokens in words for token in tokens]
        if self._pipeline.tagger.takes_pos:
            guessed = self._pipeline.with_pos(corpus, self._threads).pos
            for token, tag in zip(tokens, guessed.values() if guessed else (), strict=False):
                token[POS.name] = tag if token.get(POS.name) in (None, "_") else token[POS.name]
            tags = [None if token.get(POS.name) == "_" else token.get(POS.name) for token in tokens]
            corpus = replace(corpus, pos=Annotation.of_values(tags))
        for token, label in zip(tokens, self._labels(corpus), strict=True):
            _set_label(token, self._pipeline.tagger.field, label)
        return copies

    def tag_text(self, text: str) -> list[conllu.TokenList]:
        """Running text, tokenised and tagged as by `lrtag tag --tokenize`."""
        reader, tagging = reader_for(self._pipeline, True), Tagging(steps_for([self._pipeline]))
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\0", " ")
        pieces = reader.pieces([Chunk(lines.removesuffix("\n") + "\n", 1)], "the text")
        tagged = (conllu_format.render(tagging.apply(reader.parse(piece))) for piece in pieces)
        return list(conllu.parse("".join(tagged)))

    def _labels(self, corpus: Corpus) -> list[str]:
        tagger = self._pipeline.tagger
        if tagger.takes_pos and corpus.size and not (corpus.pos and corpus.pos.labels):
            raise UsageError(
                "This model takes UPOS tags: give tag_token_lists words that have them."
            )
        return pick(tagger.labels, annotate(tagger, corpus, self._threads).tags)


def _set_label(token: conllu.Token, field: Field, label: str) -> None:
    if field.column != MISC:
        token[field.name] = parse_dict_value(label) if field.column == FEATS else label
    if field.has_catch_all:
        misc = field.misc_with(serialize_field(token.get("misc") or None), label)
        token["misc"] = parse_dict_value(misc)


def load(path: StrPath, *, lang: str | None = None, threads: int | None = None) -> Model:
    """`lang` chooses among the languages of a model from `train-rnn`."""
    source = Source(path)
    return Model(model_file.read(source), source.name, lang, threads)


def build(
    gold: Paths = (),
    raw: Paths = (),
    *,
    source: Paths = (),
    target: StrPath | None = None,
    lexicon: StrPath | None = None,
    encoder: str | None = None,
    field: str = "upos",
    encoding: opening.Encodings = "utf-8",
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """Train a tagger from files, as `lrtag build` does."""

    def files(paths: Paths) -> list[Source]:
        return list(map(Source, [paths] if isinstance(paths, str | os.PathLike) else paths))

    single = (None if path is None else Source(path) for path in (target, lexicon))
    given = building.Resources(files(gold), files(raw), files(source), *single)
    opening.prepare(given.files, encoding)
    how = building.Building(Field.named(field), seed, threads or granted(), encoder=encoder)
    return Model(building.build(given, how).model, "the new model", None, threads)
