"""The Python interface, over the same code as the commands."""

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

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
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Chunk, Source, StrPath
from lrtag.model.tagger import Guesses, Head, Tagger, run_heads
from lrtag.runtime.run import Run
from lrtag.runtime.threads import granted
from lrtag.segment.offsets import word_offsets
from lrtag.tagging.loading import read_stored, restore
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
        return _from_bytes, (model_file.dumps(self._stored), self._lang, self._threads)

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
        """The labels of the first field. Lemmas have no such list."""
        head = self._pipeline.head(self._pipeline.fields[0])
        return list(head.labels) if isinstance(head, Tagger) else []

    def save(self, path: StrPath) -> None:
        with streams.output(path) as stream:
            stream.write(model_file.dumps(self._stored))

    def tag(self, words: Sequence[str], field: str | None = None) -> list[str]:
        """The labels of one sentence's words, in the first field unless another is named.

        `tag_sentences` is much faster for many sentences.
        """
        return self.tag_sentences([words], field)[0]

    def tag_sentences(
        self, sentences: Iterable[Sequence[str]], field: str | None = None
    ) -> list[list[str]]:
        """The same as `tag`, for many lists of words."""
        given, wanted = list(sentences), Field.named(field or self.field)
        if any(isinstance(sentence, str) for sentence in given):
            raise UsageError("A sentence is a list of words, not a string: try tag_text.")
        if wanted not in self._pipeline.fields:
            raise UsageError(f"This model tags {', '.join(self.fields)}, and not {wanted.name}.")
        corpus, heads = Corpus.of_sentences(given), [step.head for step in self._tagging.steps]
        heads = heads[: [head.field for head in heads].index(wanted) + 1]
        found = self._guesses(heads, corpus)[wanted].annotation
        labels = pick(found.labels, found.tags)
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
        if POS not in self._pipeline.fields:
            tags = [None if token.get(POS.name) == "_" else token.get(POS.name) for token in tokens]
            corpus = corpus.with_tags(POS.name, Annotation.of_values(tags))
        guesses = self._guesses([step.head for step in steps], corpus)
        for field in self._tagging.fields:
            found = guesses[field].annotation
            for token, label in zip(tokens, pick(found.labels, found.tags), strict=True):
                _set_label(token, field, label)
        return copies

    def tag_text(self, text: str, *, offsets: bool = False) -> list[conllu.TokenList]:
        """Running text, tokenised and tagged as by `lrtag tag --tokenize`.

        With `offsets`, each word's `misc` has the integers `start_char` and `end_char`, so that
        `text[start_char:end_char]` is the word as it was typed.
        """
        reader = reader_for(self._pipeline, True)
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\0", " ")
        pieces = reader.pieces([Chunk(lines.removesuffix("\n") + "\n", 1)], "the text")
        batches = [self._tagging.apply(reader.parse(piece)) for piece in pieces]
        sentences = list(conllu.parse("".join(map(conllu_format.render, batches))))
        if offsets:
            words = (word for words in sentences for word in words if isinstance(word["id"], int))
            for word, (start, end) in zip(words, word_offsets(text, batches), strict=True):
                word["misc"] = {**(word["misc"] or {}), "start_char": start, "end_char": end}
        return sentences

    def _guesses(self, heads: Sequence[Head], corpus: Corpus) -> dict[Field, Guesses]:
        given = corpus.tags.get(POS.name)
        has_pos = heads[0].field == POS or (given and given.labels)
        if corpus.size and not has_pos and any(head.needs for head in heads):
            raise UsageError(
                "This model takes UPOS tags: give tag_token_lists words that have them."
            )
        return run_heads(heads, corpus, self._threads)


def _from_bytes(data: bytes, lang: str | None, threads: int) -> Model:
    return Model(model_file.loads(data, "the model"), "the model", lang, threads)


def _set_label(token: conllu.Token, field: Field, label: str) -> None:
    if field.column != MISC:
        token[field.name] = parse_dict_value(label) if field.column == FEATS else label
    if field.has_catch_all:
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
    source: Paths = (),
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

    def files(paths: Paths) -> list[Source]:
        return list(map(Source, [paths] if isinstance(paths, str | os.PathLike) else paths))

    def file(path: StrPath | None, is_stored: bool = False) -> Source | None:
        return None if path is None else Source(path, is_stored=is_stored)

    given = Resources(
        files(gold), files(raw), files(source), file(target), file(lexicon), file(init, True)
    )
    opening.prepare(given.files, encoding)
    options = BuildOptions([field] if isinstance(field, str) else field, encoder=encoder)
    built = build_files(given, options, Run(seed, threads or granted()))
    return Model(built.stored, "the new model", None, threads)
