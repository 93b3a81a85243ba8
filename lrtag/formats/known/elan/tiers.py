"""The tiers of an ELAN file, and which annotation hangs from which."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from lrtag.errors import DataError, quoted
from lrtag.formats.native.markup import Node
from lrtag.formats.native.passages import MAKER

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"


@dataclass(slots=True, eq=False)
class Annotation:
    node: Node
    value: str
    times: tuple[float, float] | None = None  # in milliseconds, if it is not symbolic

    @property
    def id(self) -> str:
        return self.node.get("ANNOTATION_ID")


@dataclass(eq=False)
class Tier:
    node: Node
    stereotype: str
    has_vocabulary: bool
    annotations: list[Annotation]
    parent: Self | None = None
    children: list[Self] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.node.get("TIER_ID")

    @property
    def type(self) -> str:
        return self.node.get("LINGUISTIC_TYPE_REF")

    @property
    def is_ours(self) -> bool:
        return self.node.get("ANNOTATOR") == MAKER

    @property
    def speaker(self) -> str:
        named = (
            tier.node.get("PARTICIPANT") or tier.name.partition("@")[2] for tier in self.line()
        )
        return next(filter(None, named), "")

    def line(self) -> Iterator[Self]:
        """The tier and its ancestors."""
        tier: Self | None = self
        while tier:
            yield tier
            tier = tier.parent

    @cached_property
    def values(self) -> list[str]:
        return [annotation.value for annotation in self.annotations if annotation.value]

    @cached_property
    def subdivides(self) -> bool:
        # Files made by scripts may name no stereotype.
        has_parts = any(len(parts) > 1 for parts in self.under.values())
        return bool(self.parent) and (has_parts or self.stereotype not in ("", ASSOCIATION))

    @cached_property
    def under(self) -> dict[Annotation, list[Annotation]]:
        """By annotation of the parent tier, this tier's annotations in their order."""
        if not self.parent:
            return {}
        by_id = {annotation.id: annotation for annotation in self.parent.annotations}
        timed = sorted((a.times, n, a) for n, a in enumerate(self.parent.annotations) if a.times)
        starts, groups = [times[0] for times, _, _ in timed], defaultdict(list)
        for annotation in sorted(self.annotations, key=lambda a: a.times or (0, 0)):
            owner = by_id.get(annotation.node.get("ANNOTATION_REF"))
            if annotation.times and (at := bisect_right(starts, sum(annotation.times) / 2)):
                times, _, candidate = timed[at - 1]
                owner = candidate if annotation.times[0] <= times[1] else None
            if owner:
                groups[owner].append(annotation)
        return {owner: _chained(parts) for owner, parts in groups.items()}

    @cached_property
    def owners(self) -> dict[Annotation, Annotation]:
        return {part: owner for owner, parts in self.under.items() for part in parts}

    def value_under(self, owner: Annotation, joint: str = " ") -> str:
        return joint.join(part.value for part in self.under.get(owner, ()) if part.value)

    def times_of(self, annotation: Annotation) -> tuple[float, float] | None:
        """Its own, or those of its nearest ancestor that has any."""
        if annotation.times or not self.parent or annotation not in self.owners:
            return annotation.times
        return self.parent.times_of(self.owners[annotation])


def _chained(parts: list[Annotation]) -> list[Annotation]:
    """In the order of PREVIOUS_ANNOTATION. Without a whole chain, they stay as they are."""
    after = {part.node.get("PREVIOUS_ANNOTATION"): part for part in parts}
    chain, last = [], ""
    while last in after:
        chain.append(after.pop(last))
        last = chain[-1].id
    return chain if len(chain) == len(parts) else parts


def _slot_times(root: Node) -> dict[str, float]:
    """A slot without a time falls between the timed slots that annotations link it to."""
    slots = root.all("TIME_ORDER", "TIME_SLOT")
    times = {
        slot.get("TIME_SLOT_ID"): float(slot.get("TIME_VALUE"))
        for slot in slots
        if slot.get("TIME_VALUE").strip().isdecimal()
    }
    tiers = root.all("TIER") if len(times) < len(slots) else []
    links = [
        {
            node.get("TIME_SLOT_REF1"): node.get("TIME_SLOT_REF2")
            for node in tier.all("ANNOTATION", "ALIGNABLE_ANNOTATION")
        }
        for tier in tiers
    ]
    for following in links * 3:  # a tier may subdivide one that stands later in the file
        for first in [slot for slot in following if slot in times]:
            run = [following[first]]
            while run[-1] not in times and run[-1] in following and len(run) <= len(following):
                run.append(following[run[-1]])
            step = (times.get(run[-1], times[first]) - times[first]) / len(run)
            for number, slot in enumerate(run[:-1] if run[-1] in times else (), 1):
                times[slot] = times[first] + number * step
    last = 0.0
    for node in slots:  # the rest keep their place in the order of slots
        last = times.setdefault(node.get("TIME_SLOT_ID"), last + 0.001)
    return times


def _annotation(node: Node, times: dict[str, float], file: str) -> Annotation:
    value = "".join(value.content() for value in node.all("ANNOTATION_VALUE")).strip()
    if node.tag == "REF_ANNOTATION":
        return Annotation(node, value)
    slots = node.get("TIME_SLOT_REF1"), node.get("TIME_SLOT_REF2")
    if missing := [slot for slot in slots if slot not in times]:
        message = f"there is no time slot {quoted(missing[0])}. Restore the file from a backup."
        raise DataError(message, file, node.line)
    return Annotation(node, value, (times[slots[0]], times[slots[1]]))


def read_tiers(root: Node, file: str) -> list[Tier]:
    types = {
        node.get("LINGUISTIC_TYPE_ID"): node.attributes for node in root.all("LINGUISTIC_TYPE")
    }
    times, tiers = _slot_times(root), []
    for node in root.all("TIER"):
        kind = types.get(node.get("LINGUISTIC_TYPE_REF"), {})
        nodes = node.all("ANNOTATION", "ALIGNABLE_ANNOTATION") + node.all(
            "ANNOTATION", "REF_ANNOTATION"
        )
        annotations = [_annotation(each, times, file) for each in nodes]
        tiers.append(
            Tier(
                node, kind.get("CONSTRAINTS", ""), "CONTROLLED_VOCABULARY_REF" in kind, annotations
            )
        )
    by_name = {tier.name: tier for tier in tiers}
    for tier in tiers:
        if name := tier.node.get("PARENT_REF"):
            if name not in by_name or tier in by_name[name].line():
                message = f"the tier {quoted(name)} is missing, or cannot be this one's parent."
                raise DataError(f"{message} Correct PARENT_REF.", file, tier.node.line)
            tier.parent = by_name[name]
            tier.parent.children.append(tier)
    return tiers
