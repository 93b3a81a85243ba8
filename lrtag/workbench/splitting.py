"""Splitting a corpus into files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Bools, Ints
from lrtag.data.folds import dealt, nested
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, UsageError
from lrtag.formats import conllu, documents, streams, text
from lrtag.formats.opening import refuse_overwriting
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}


@dataclass(frozen=True)
class Splitting:
    ratios: Sequence[float]
    folds: int | None
    sizes: Sequence[int]
    seed: int

    def parts(self, lengths: Ints, file: str) -> dict[str, Bools]:
        rng, count = np.random.default_rng(self.seed), len(lengths)
        if self.sizes:
            if max(self.sizes) > lengths.sum():
                raise DataError(f"it has only {lengths.sum():,} words. Ask for fewer.", file)
            samples = zip(self.sizes, nested(lengths, self.sizes, rng), strict=True)
            return {str(size): np.isin(np.arange(count), sample) for size, sample in samples}
        if self.folds:
            folds = dealt(count, [1] * self.folds, rng)
            return {
                f"{fold + 1}.{name}": (folds == fold) == (name == "test")
                for fold in range(self.folds)
                for name in _NAMES[2]
            }
        if len(self.ratios) not in _NAMES or not all(0 < ratio < 1e9 for ratio in self.ratios):
            raise UsageError("--ratios takes two or three positive numbers, such as 80,10,10.")
        numbers = dealt(count, self.ratios, rng)
        return {name: numbers == part for part, name in enumerate(_NAMES[len(self.ratios)])}


class _Batch(NamedTuple):
    words: Ints  # per sentence
    sizes: Ints  # per sentence, the bytes that it is written in
    from_text: bool


def _rendered(_: int, sentences: Sentences) -> tuple[bytes, _Batch]:
    if sentences.from_text:
        texts = [f"{line}\n" for line in "".join(text.render([sentences], False)).split("\n")[:-1]]
    else:
        texts = conllu.render_each(sentences)
    encoded = list(map(str.encode, texts))
    sizes = np.array(list(map(len, encoded)))
    return b"".join(encoded), _Batch(np.diff(sentences.offsets), sizes, sentences.from_text)


def split_file(source: Source, prefix: str, how: Splitting, threads: int = 1) -> None:
    """Write PREFIX.PART.conllu, or .txt for plain text. The sentences keep their order."""
    batches: list[_Batch] = []

    def rendered() -> Iterator[bytes]:
        for texts, batch in documents.mapped(_rendered, source, threads):
            batches.append(batch)
            yield texts

    with streams.spooled(rendered()) as spool, ExitStack() as outputs:
        lengths = np.concatenate([batch.words for batch in batches])
        suffix = "txt" if batches[0].from_text else "conllu"
        parts = {f"{prefix}.{n}.{suffix}": p for n, p in how.parts(lengths, source.name).items()}
        if not all(chosen.any() for chosen in parts.values()):
            raise DataError(f"{len(lengths)} sentences are too few for these parts.", source.name)
        refuse_overwriting(list(parts), [source])
        files = {name: outputs.enter_context(streams.output(name)) for name in parts}
        done = 0
        for batch in batches:
            data = np.frombuffer(spool.read(int(batch.sizes.sum())), np.uint8)
            for name, chosen in parts.items():
                wanted = np.repeat(chosen[done : done + len(batch.sizes)], batch.sizes)
                files[name].write(data[wanted].tobytes())
            done += len(batch.sizes)
        for file in files.values():  # a full disk must show before any file is replaced
            file.flush()
    for name, chosen in parts.items():
        log.info(
            "%s: %s sentences, %s words", name, f"{chosen.sum():,}", f"{lengths[chosen].sum():,}"
        )
