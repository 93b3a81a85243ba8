"""Splitting a corpus into files."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lrtag.data.arrays import Bools, Ints
from lrtag.data.folds import dealt, nested
from lrtag.errors import DataError, UsageError
from lrtag.formats import conllu, documents, streams, text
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


def split_file(source: Source, prefix: str, how: Splitting) -> None:
    """Write PREFIX.PART.conllu, or .txt for plain text. The sentences keep their order."""
    with streams.rereadable(source) as again, ExitStack() as outputs:
        document = documents.load(again)
        lengths, suffix = document.corpus.lengths, "txt" if document.from_text else "conllu"
        parts = {f"{prefix}.{n}.{suffix}": p for n, p in how.parts(lengths, source.name).items()}
        if not all(chosen.any() for chosen in parts.values()):
            raise DataError(f"{len(lengths)} sentences are too few for these parts.", source.name)
        if Path(source.path).resolve() in {Path(name).resolve() for name in parts}:
            raise UsageError(f"A part would overwrite {source.name}. Choose another -o.")
        files = {name: outputs.enter_context(streams.output(name)) for name in parts}
        done = 0
        for sentences in documents.stream(again):
            for name, chosen in parts.items():
                if len(numbers := np.flatnonzero(chosen[done : done + len(sentences)])):
                    part = sentences.take(numbers)
                    lines = text.render([part], False) if part.from_text else [conllu.render(part)]
                    files[name].write("".join(lines).encode())
            done += len(sentences)
        for file in files.values():  # a full disk must show before any file is replaced
            file.flush()
    for name, chosen in parts.items():
        log.info(
            "%s: %s sentences, %s words", name, f"{chosen.sum():,}", f"{lengths[chosen].sum():,}"
        )
