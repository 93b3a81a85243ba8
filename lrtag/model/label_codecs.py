"""A field's labels as the classes of a network, and which of them go with which UPOS tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lrtag.data.arrays import Floats
from lrtag.data.corpus import Annotation
from lrtag.data.fields import NOTHING
from lrtag.formats.model_file import cells

_NEW_BUNDLES = 400  # each makes tagging a little slower
_MAX_VALUES = 40  # of one feature


@dataclass(frozen=True)
class LabelCodec:
    """A class for each label.

    With `bundles`, a label such as `Case=Nom|Number=Sing` is made of parts. The network scores the
    parts, so that rare bundles learn from common ones and new bundles can be chosen.
    """

    labels: list[str]
    bundles: bool = False
    # For each UPOS tag, the parts that it has in the gold. A tag that is not here allows any.
    parts_by_pos: Mapping[str, list[str]] = field(default_factory=dict)

    def parts_of(self, label: str) -> list[str]:
        return label.split("|") if self.bundles else [label]

    @cached_property
    def parts(self) -> list[str]:
        if not self.bundles:
            return self.labels
        return sorted({part for label in self.labels for part in self.parts_of(label)})

    def membership(self) -> Floats:
        """(parts, labels): one where the label has the part."""
        rows = {part: row for row, part in enumerate(self.parts)}
        table = np.zeros((len(rows), len(self.labels)), np.float32)
        for column, label in enumerate(self.labels):
            table[[rows[part] for part in self.parts_of(label)], column] = 1
        return table

    def agreeing(self, own: Annotation, pos: Annotation) -> Self:
        """With a record of the parts that each UPOS tag has, on the same words."""
        both, parts = own.known & pos.known, dict[str, set[str]]()
        for tag, label in set(zip(pos.tags[both].tolist(), own.tags[both].tolist(), strict=True)):
            parts.setdefault(pos.labels[tag], set()).update(self.parts_of(own.labels[label]))
        return replace(self, parts_by_pos={tag: sorted(parts[tag]) for tag in sorted(parts)})

    def new_bundles(self) -> dict[str, list[int]]:
        """Bundles that differ from known ones in one value, each with the numbers of those.

        The bundles with the most known neighbours come first, as they are the likeliest to exist.
        """
        values, found = dict[str, list[str]](), dict[str, list[int]]()
        for part in self.parts:
            values.setdefault(part.partition("=")[0], []).append(part)
        for number, label in enumerate(self.labels if self.bundles else ()):
            parts = self.parts_of(label)
            for place, part in enumerate(parts):
                for other in values[part.partition("=")[0]][:_MAX_VALUES]:
                    swapped = "|".join([*parts[:place], other, *parts[place + 1 :]])
                    found.setdefault(swapped, []).append(number)
        allowed = [set(parts) for parts in self.parts_by_pos.values()] or [set(self.parts)]
        known = set(self.labels)
        new = [
            label
            for label in sorted(found, key=lambda label: (-len(found[label]), label))
            if label not in known and any(map(set(self.parts_of(label)).issubset, allowed))
        ]
        return {label: found[label] for label in new[: min(_NEW_BUNDLES, 2 * len(known))]}

    def clashes(self, pos_tags: Sequence[str], labels: Sequence[str]) -> Floats:
        """(pos_tags, labels): how many of the label's parts the tag never has in the gold."""
        table = np.zeros((len(pos_tags), len(labels)), np.float32)
        split = [set(self.parts_of(label)) - {NOTHING} for label in labels]
        for row, tag in enumerate(pos_tags):
            if tag in self.parts_by_pos:
                seen = set(self.parts_by_pos[tag])
                table[row] = [len(parts - seen) for parts in split]
        return table

    def settings(self) -> dict[str, Any]:
        return {"labels": self.labels, "bundles": self.bundles, "parts_by_pos": self.parts_by_pos}

    @classmethod
    def restore(cls, header: Mapping[str, Any]) -> Self:
        by_pos = {tag: cells(parts) for tag, parts in header["parts_by_pos"].items()}
        return cls(cells(header["labels"]), bool(header["bundles"]), by_pos)
