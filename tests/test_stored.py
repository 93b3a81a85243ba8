"""What users stored in format version 1 keeps opening. Never make these files again."""

import json

import numpy as np
import pytest
from helpers import STORED, column, lrtag

from lrtag.formats import vec
from lrtag.formats.streams import Source

TEXT = STORED / "text.txt"


@pytest.mark.parametrize("kind", ["bilstm", "elman", "lample", "maxent", "tnt"])
def test_taggers(kind):
    found = lrtag("tag", "-m", STORED / f"{kind}.lrtag", "--lang", "af", "--confidence", TEXT).out
    wanted = (STORED / f"{kind}.conllu").read_text()

    def parted(text):
        cells = [cell.rpartition("Confidence=") for cell in column(text, 9)]
        labels = column(text, 1), column(text, 3), [cell[0].split("Conf")[0] for cell in cells]
        return labels, [float(cell[2]) for cell in cells]

    assert parted(found)[0] == parted(wanted)[0]
    assert parted(found)[1] == pytest.approx(parted(wanted)[1], abs=0.01)


def test_the_aligner_and_the_segmenter():
    pair = "the farmer drinks water ||| die boer drink water"
    assert lrtag("align", "-m", STORED / "aligner.lrtag", stdin=pair).out == "0-0 1-1 2-2 3-3\n"
    found = lrtag("segment", "-m", STORED / "morfessor.json", TEXT).out
    assert found == (STORED / "morfessor.conllu").read_text()


def test_vectors_and_mimick(tmp_path):
    options = "-m", STORED / "mimick.lrtag", "--words", TEXT, "-o", tmp_path / "more.npy"
    lrtag("mimick", STORED / "vectors.npy", *options)
    found, wanted = (vec.read_vectors(Source(f)) for f in (options[-1], STORED / "mimick.vec"))
    assert found.words == wanted.words
    assert np.allclose(found.matrix, wanted.matrix, atol=0.01)


def test_the_code():
    facts = json.loads(lrtag("info", STORED / "cooc.npy", "--json").out)
    assert facts == json.loads((STORED / "cooc.json").read_text())
