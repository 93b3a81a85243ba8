"""The Python interface, over the same code as the commands."""

import os
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import Any

import conllu
from conllu.parser import parse_dict_value
from conllu.serializer import serialize_field

from lrtag.data.arrays import pick
from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import GLOSS, MORPHS, NOTHING, POS, TRANSLATION, Field
from lrtag.data.sentences import FEATS, MISC, Sentences
from lrtag.errors import UsageError
from lrtag.formats import conllu as conllu_format
from lrtag.formats import model_file, opening, streams
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Chunk, Source, StrPath
from lrtag.model.tagger import Guesses, Head, Tagger, run_heads
from lrtag.runtime.run import Run
from lrtag.runtime.threads import granted
from lrtag.segment.offsets import word_offsets
from lrtag.tagging.loading import read_stored, restore, stored_tagger
from lrtag.tagging.steps import steps_for
from lrtag.tagging.streaming import Tagging, reader_for
from lrtag.workbench.building import BuildOptions, Resources, build_files

Paths = StrPath | Iterable[StrPath]


class Model:
    """A trained tagger, from `build` or `load`."""

    def __init__(self, stored: Stored, name: str, lang: str | None, threads: int | None) -> None:
        self._stored, self._lang = stored, lang
        self._pipeline = restore(stored, name).for_language(lang)
        self._tagging = Tagging(steps_for([self._pipeline]))
        self._threads = threads or granted()

    def __reduce__(self) -> tuple[Any, ...]:
        """A model travels to a worker process as the bytes of its file."""
        return Model.from_bytes, (self.to_bytes(), self._lang, self._threads)

    def to_bytes(self) -> bytes:
        """The bytes of the model's file."""
        return model_file.dumps(self._stored)

    @staticmethod
    def from_bytes(data: bytes, lang: str | None = None, threads: int | None = None) -> "Model":
        """The same as `load`, from the bytes of a model's file."""
        return Model(stored_tagger(data, "the model"), "the model", lang, threads)

    @property
    def fields(self) -> list[str]:
        """All that the model tags, such as `["upos", "feats", "lemma"]`."""
        return [field.name for field in self._pipeline.fields]

    @property
    def field(self) -> str:
        """The first of `fields`."""
        return self.fields[0]

    @property
    def labels(self) -> list[str]:
        """The labels of the first field. Lemmas and glosses have no such list."""
        head = self._pipeline.head(self._pipeline.fields[0])
        return list(head.labels) if isinstance(head, Tagger) else []

    def save(self, path: StrPath) -> None:
        with streams.output(path) as stream:
            stream.write(self.to_bytes())

    def tag(self, words: Sequence[str], field: str | None = None) -> list[str]:
        """The labels of one sentence's words, in the first field unless another is named.

        `tag_sentences` is much faster for many sentences.
        """
        return self.tag_sentences([words], field)[0]

    def tag_sentences(
        self, sentences: Iterable[Sequence[str]], field: str | None = None
    ) -> list[list[str]]:
        """The same as `tag`, for many lists of words."""
        given, own = list(sentences), {field.name: field for field in self._pipeline.fields}
        wanted = own.get(field or self.field) or Field.named(field or "")
        if any(isinstance(sentence, str) for sentence in given):
            raise UsageError("A sentence is a list of words, not a string: try tag_text.")
        if wanted.name == MORPHS.name and GLOSS in self._pipeline.fields:
            wanted = MORPHS
        elif wanted not in self._pipeline.fields:
            raise UsageError(f"This model tags {', '.join(self.fields)}, and not {wanted.name}.")
        corpus, heads = Corpus.of_sentences(given), [step.head for step in self._tagging.steps]
        heads = heads[: [head.field for head in heads].index(wanted) + 1]
        found = self._guesses(heads, corpus)[wanted].annotation
        labels = pick([*found.labels, NOTHING], found.tags)
        return [labels[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]

    def tag_token_lists(self, sentences: Iterable[conllu.TokenList]) -> list[conllu.TokenList]:
        """Copies of the sentences with the model's fields set on each word."""
        copies = [
            conllu.TokenList(list(map(conllu.Token, s)), conllu.Metadata(s.metadata))
            for s in sentences
        ]
        words = [[token for token in copy if isinstance(token["id"], int)] for copy in copies]
        corpus = Corpus.of_sentences([[token["form"] for token in tokens] for tokens in words])
        tokens, steps = [token for tokens in words for token in tokens], self._tagging.steps
        if POS not in self._pipeline.fields and any(step.head.needs for step in steps):
            tags = [None if token.get(POS.name) == "_" else token.get(POS.name) for token in tokens]
            corpus = corpus.with_tags(POS.name, Annotation.of_values(tags))
        if GLOSS in self._pipeline.fields:
            corpus = _with_interlinear(corpus, copies, tokens)
        guesses = self._guesses([step.head for step in steps], corpus)
        for field in self._tagging.fields:
            found = guesses[field].annotation
            for token, label in zip(tokens, found.values(), strict=True):
                _set_label(token, field, label)
        return copies

    def tag_text(self, text: str, *, offsets: bool = False) -> list[conllu.TokenList]:
        """Running text, tokenised and tagged as by `lrtag tag --tokenize`.

        With `offsets`, each word's `misc` has the integers `start_char` and `end_char`, so that
        `text[start_char:end_char]` is the word as it was typed.
        """
        batches = list(map(self._tagging.apply, self._tokenised(text)))
        sentences = list(conllu.parse("".join(map(conllu_format.render, batches))))
        if offsets:
            words = (word for words in sentences for word in words if isinstance(word["id"], int))
            for word, (start, end) in zip(words, word_offsets(text, batches), strict=True):
                word["misc"] = {**(word["misc"] or {}), "start_char": start, "end_char": end}
        return sentences

    def sentence_starts(self, text: str) -> list[int]:
        """Where in running text each sentence begins, for callers that have their own words."""
        batches = self._tokenised(text)
        opens = (opens for s in batches for opens in Corpus.of_forms(s.forms, s.offsets).is_first())
        return [start for start, _ in compress(word_offsets(text, batches), opens)]

    def _tokenised(self, text: str) -> list[Sentences]:
        reader = reader_for(self._pipeline, True)
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\0", " ")
        pieces = reader.pieces([Chunk(lines.removesuffix("\n") + "\n", 1)], "the text")
        return list(map(reader.parse, pieces))

    def _guesses(self, heads: Sequence[Head], corpus: Corpus) -> dict[Field, Guesses]:
        given = corpus.tags.get(POS.name)
        has_pos = heads[0].field == POS or (given and given.labels)
        if corpus.size and not has_pos and any(head.needs for head in heads):
            raise UsageError(
                "This model takes UPOS tags: give tag_token_lists words that have them."
            )
        return run_heads(heads, corpus, self._threads)


def _with_interlinear(
    corpus: Corpus, sentences: Sequence[conllu.TokenList], words: Sequence[conllu.Token]
) -> Corpus:
    """With the morphs and the translations that are given, which a glosser takes into account."""
    misc = [serialize_field(word.get("misc") or None) for word in words]
    comments = ["".join(f"# {k} = {v or ''}\n" for k, v in s.metadata.items()) for s in sentences]
    given = Sentences("", [*[[]] * MISC, misc], corpus.offsets, comments, corpus.ids)
    for field in (MORPHS, TRANSLATION):
        corpus = corpus.with_tags(field.name, Annotation.of_values(field.read(given)))
    return corpus


def _set_label(token: conllu.Token, field: Field, label: str | None) -> None:
    if field.column != MISC:
        token[field.name] = parse_dict_value(label or NOTHING) if field.column == FEATS else label
    if field.column in (FEATS, MISC):
        misc = field.misc_with(serialize_field(token.get("misc") or None), label)
        token["misc"] = parse_dict_value(misc)


def load(path: StrPath, *, lang: str | None = None, threads: int | None = None) -> Model:
    """`lang` chooses among the languages of a model from `train-rnn`."""
    source = Source(path)
    return Model(read_stored(source), source.name, lang, threads)


def build(
    gold: Paths = (),
    raw: Paths = (),
    *,
    related: Paths = (),
    source: Paths = (),
    source_model: Paths = (),
    target: StrPath | None = None,
    lexicon: StrPath | None = None,
    encoder: str | None = None,
    init: StrPath | None = None,
    field: str | Sequence[str] = (),
    encoding: opening.Encodings = "utf-8",
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """Train a tagger from files, as `lrtag build` does."""

    def files(paths: Paths, is_stored: bool = False) -> list[Source]:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        return [Source(path, is_stored=is_stored) for path in listed]

    def file(path: StrPath | None, is_stored: bool = False) -> Source | None:
        return None if path is None else Source(path, is_stored=is_stored)

    given = Resources(
        files(gold),
        files(raw),
        files(source),
        file(target),
        file(lexicon),
        file(init, True),
        files(related),
        files(source_model, True),
    )
    opening.prepare(given.files, encoding)
    options = BuildOptions([field] if isinstance(field, str) else field, encoder=encoder)
    built = build_files(given, options, Run(seed, threads or granted()))
    return Model(built.stored, "the new model", None, threads)
