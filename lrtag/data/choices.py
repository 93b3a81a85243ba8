"""Choices and defaults that both the command line and the code below it need to name."""

from typing import Literal

ALL_FIELDS = "all"
CLOSED_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
CLOSED_CLASS_LIST = ",".join(CLOSED_CLASSES)
MAX_MORFESSOR_TYPES = 5000

Architecture = Literal["bilstm", "lample", "maxent", "tnt"]
Recipe = Literal["default", "mse"]
Symmetrization = Literal[
    "posterior",
    "forward",
    "reverse",
    "intersect",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
]
PosPlace = Literal["in", "h1", "h2"]
RnnInputs = Literal["binary", "scaled", "similar"]
CurveRecipe = Literal[Recipe, Architecture]
