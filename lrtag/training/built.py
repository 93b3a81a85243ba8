"""The result of training."""

from typing import NamedTuple

from lrtag.formats.model_file import Stored


class Built(NamedTuple):
    model: Stored
    words: dict[str, int]  # how many of each kind it was made from
