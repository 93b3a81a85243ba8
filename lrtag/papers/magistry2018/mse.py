"""Morphosyntactic embeddings from counted cues."""

from dataclasses import dataclass, field
from typing import Literal

from lrtag.errors import DataError
from lrtag.features.counts import CueCounts, count_stream
from lrtag.features.skipgram import SkipgramSettings, train_skipgram
from lrtag.formats import cue_lines
from lrtag.formats.npy import LONGEST_WORD, Vectors
from lrtag.formats.streams import Source
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas


@dataclass(frozen=True)
class MseSettings:
    method: Literal["skipgram", "svd"] = "skipgram"
    min_count: int = 2
    keep_case: bool = False
    skipgram: SkipgramSettings = field(default_factory=SkipgramSettings)


def train_mse(counts: CueCounts, settings: MseSettings, file: str, run: Run) -> Vectors:
    if not settings.keep_case:
        counts = counts.lowered()
    counts, frequencies = counts.pruned(settings.min_count, min(2, settings.min_count))
    rows = [row for row, word in enumerate(counts.words) if len(word) <= LONGEST_WORD]
    if not rows:
        raise DataError(
            f"no word and cue occur {settings.min_count} times. Add text or lower --min-count.",
            file,
        )
    if settings.method == "svd":
        from lrtag.papers.magistry2018.svd import train_svd

        with serial_blas():
            matrix = train_svd(counts.matrix, frequencies, settings.skipgram.dim, run.seed)
    else:
        matrix = train_skipgram(counts.matrix, settings.skipgram, run)
    return Vectors([counts.words[row] for row in rows], matrix[rows])


def train_mse_file(source: Source, settings: MseSettings, run: Run) -> Vectors:
    return train_mse(count_stream(cue_lines.read(source)), settings, source.name, run)
