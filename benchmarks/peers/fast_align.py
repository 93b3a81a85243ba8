"""fast_align -d -o -v, through systran-align, with its own symmetrisation: `SOURCE TARGET`."""

import sys
import tempfile
from pathlib import Path

import systran_align


def read(path: str) -> list[list[str]]:
    return [line.lower().split() for line in Path(path).read_text().split("\n")[:-1]]


source, target = read(sys.argv[1]), read(sys.argv[2])
with tempfile.TemporaryDirectory() as folder:
    text, forward, backward = (f"{folder}/{name}" for name in ("text", "forward", "backward"))
    pairs = zip(source, target, strict=True)
    Path(text).write_text("".join(f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in pairs))
    options = dict.fromkeys(("favor_diagonal", "optimize_tension", "variational_bayes"), True)
    systran_align.generate_alignment_probabilities(text, forward, backward, **options)
    for result in systran_align.Aligner(forward, backward).align_batch(source, target):
        print(" ".join(f"{i}-{j}" for i, j in result["alignments"]))
