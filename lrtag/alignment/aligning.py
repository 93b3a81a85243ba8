"""Aligning files: training or loading a model, and checking that the text is parallel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrtag.alignment.decoding import THRESHOLD, find_links
from lrtag.alignment.kernels import MAX_WORDS
from lrtag.alignment.model import Aligner
from lrtag.alignment.slips import Slips, Stretch, shifted
from lrtag.data.choices import Symmetrization
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError
from lrtag.formats import model_file, parallel
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run

_STRETCHES_NAMED = 5
_REALIGNMENTS = 3
_MOST_LEFT_OUT = 0.05  # of the lines; if more fit no partner, the files do not belong together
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

    def from_scratch(self, bitext: Bitext) -> tuple[Bitext, Links]:
        """The text, with any lines that had slipped paired anew, and its links."""
        aligner = self.train(*self.checked([bitext]))
        slips, is_moved = Slips(aligner, bitext, self.run.threads), np.zeros(len(bitext), bool)
        for _ in range(_REALIGNMENTS):
            if not (shifts := slips.shifts()).any():
                break
            bitext, is_moved = shifted(bitext, shifts), is_moved | (shifts != 0)
            aligner = self.train(bitext)
            slips = Slips(aligner, bitext, self.run.threads)
        # Lines that were moved were chosen for their lengths, which then prove nothing.
        moved = np.flatnonzero(is_moved)
        unrelated = (slips.stretches if len(moved) else []) or slips.unrelated()
        if sum(stop - first for first, stop in unrelated) > _MOST_LEFT_OUT * len(bitext):
            raise DataError(
                f"from here to line {unrelated[-1][1]}, the lines do not translate those of "
                f"{self.names[0]}. Keep each line that has no partner beside an empty line.",
                self.names[1],
                min([unrelated[0][0], *moved[:1].tolist()]) + 1,
            )
        if len(moved):
            log.warning(
                "%s has slipped against %s from line %d. %d lines were paired anew.",
                *(self.names[1], self.names[0], moved[0] + 1, len(moved)),
            )
        self._report(unrelated)
        return bitext, self._links(aligner, bitext, unrelated)

    def apply(self, aligner: Aligner, parts: Iterable[Bitext]) -> Iterator[tuple[Bitext, Links]]:
        """Each part with its links. These stay within lines, so slipped lines get none."""
        done, stretches = 0, []
        for part in parts:
            unrelated = Slips(aligner, part, self.run.threads).unrelated()
            yield part, self._links(aligner, part, unrelated)
            stretches += [(done + first, done + stop) for first, stop in unrelated]
            done += len(part)
        self._report(stretches)

    def _links(self, aligner: Aligner, bitext: Bitext, left_out: list[Stretch]) -> Links:
        links = find_links(aligner, bitext, self.method, self.run.threads, self.threshold)
        if not left_out:
            return links
        return links.where(np.searchsorted(np.ravel(left_out), links.pairs, "right") % 2 == 0)

    def _report(self, stretches: list[Stretch]) -> None:
        longest = sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])[:_STRETCHES_NAMED]
        for first, stop in sorted(longest):
            log.warning(
                "lines %d to %d do not look like translations (%s), and are left unlinked. "
                "Has a line been lost or added near line %d?",
                *(first + 1, stop, " and ".join(dict.fromkeys(self.names)), first + 1),
            )
        if len(stretches) > len(longest):
            log.warning("nor do %d shorter stretches.", len(stretches) - len(longest))


def align_files(
    source: Source,
    target: Source | None,
    model: Source | None,
    aligning: Aligning,
    readers: parallel.Readers,
) -> tuple[Aligner, Iterator[tuple[Bitext, Links]]]:
    """The aligner, and consecutive stretches of the text with their links."""
    parts = parallel.stream(source, target, readers)
    if model:
        with model_file.damage_reported(model.name):
            aligner = Aligner.restore(model_file.read(model, "aligner"))
        return aligner, aligning.apply(aligner, aligning.checked(parts))
    bitext = Bitext.join(list(aligning.checked(parts)))
    aligner = aligning.train(bitext)
    groups = np.array_split(np.arange(len(bitext)), max(1, round(len(bitext) / _PAIRS_AT_ONCE)))
    stretches = map(bitext.take, groups) if len(groups) > 1 else iter([bitext])
    return aligner, aligning.apply(aligner, stretches)
