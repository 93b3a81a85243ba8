"""Aligning files: training or loading a model, and checking that the text is parallel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrtag.alignment.decoding import THRESHOLD, find_links
from lrtag.alignment.kernels import MAX_WORDS
from lrtag.alignment.model import Aligner
from lrtag.alignment.slips import SlipFinder
from lrtag.data.choices import Symmetrization
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError
from lrtag.formats import model_file, parallel
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run

_STRETCHES_NAMED = 5
_PAIRS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Aligning:
    names: Sequence[str]  # of the source and target files
    run: Run
    method: Symmetrization = "posterior"
    skip_long: bool = False
    threshold: float = THRESHOLD

    def checked(self, parts: Iterable[Bitext]) -> Iterator[Bitext]:
        done = skipped = 0
        for part in parts:
            too_long = np.array([part.source.lengths, part.target.lengths]) > MAX_WORDS
            if too_long.any() and not self.skip_long:
                pair, side = np.argwhere(too_long.T)[0]
                raise DataError(
                    f"the sentence has over {MAX_WORDS:,} words. Split it, or leave such pairs "
                    "unlinked with --skip-long.",
                    self.names[side],
                    done + int(pair) + 1,
                )
            done, skipped = done + len(part), skipped + int(too_long.any(axis=0).sum())
            yield part
        if skipped:
            log.warning("pairs left unlinked for their length: %d.", skipped)

    def train(self, bitext: Bitext) -> Aligner:
        from lrtag.alignment.training import train  # a saved model does without scipy

        if not (bitext.source.lengths * bitext.target.lengths).any():
            raise DataError("no line has words on both sides.", self.names[0])
        return train(bitext, self.run)

    def from_scratch(self, bitext: Bitext) -> Links:
        aligner = self.train(*self.checked([bitext]))
        return Links.join(links for _, links in self.apply(aligner, [bitext]))

    def apply(self, aligner: Aligner, parts: Iterable[Bitext]) -> Iterator[tuple[Bitext, Links]]:
        slips = SlipFinder(aligner, self.run.threads)
        for part in parts:
            slips.read(part)
            yield part, find_links(aligner, part, self.method, self.run.threads, self.threshold)
        self._report(slips.stretches())

    def _report(self, stretches: list[tuple[int, int]]) -> None:
        longest = sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])[:_STRETCHES_NAMED]
        for first, last in sorted(longest):
            log.warning(
                "lines %d to %d do not look like translations (%s). "
                "Has a line been lost or added near line %d?",
                *(first, last, " and ".join(dict.fromkeys(self.names)), first),
            )
        if len(stretches) > len(longest):
            log.warning("nor do %d shorter stretches.", len(stretches) - len(longest))


def align_files(
    source: Source, target: Source | None, model: Source | None, aligning: Aligning
) -> tuple[Aligner, Iterator[tuple[Bitext, Links]]]:
    """The aligner, and consecutive stretches of the text with their links."""
    parts = parallel.stream(source, target)
    if model:
        with model_file.damage_reported(model.name):
            aligner = Aligner.restore(model_file.read(model, "aligner"))
        return aligner, aligning.apply(aligner, aligning.checked(parts))
    bitext = Bitext.join(list(aligning.checked(parts)))
    aligner = aligning.train(bitext)
    starts = range(0, len(bitext), _PAIRS_AT_ONCE)
    stretches = (bitext.take(np.arange(n, min(n + _PAIRS_AT_ONCE, len(bitext)))) for n in starts)
    return aligner, aligning.apply(aligner, stretches)
