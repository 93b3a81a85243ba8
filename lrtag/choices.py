"""The named alternatives that the command line offers and the code below it implements."""

from typing import Literal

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
