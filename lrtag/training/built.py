"""The result of training."""

from collections.abc import Sequence
from typing import NamedTuple

from lrtag.data.fields import Field
from lrtag.formats.model_file import Stored
from lrtag.model.pipeline import Pipeline


class Built(NamedTuple):
    model: Pipeline
    stored: Stored  # the model, with a record of its inputs and settings
    words: dict[str, int]  # how many of each kind it was made from
    unlearned: Sequence[Field] = ()  # other columns that the gold has
