"""From any format that lrtag reads to another of the same kind."""

from collections.abc import Iterator
from dataclasses import dataclass

from lrtag.errors import DataError, UsageError
from lrtag.formats import a3, conllu, documents, link_files, npy, parallel, pharaoh, text, vec
from lrtag.formats.streams import Source
from lrtag.links import Bitext


@dataclass(frozen=True)
class Conversion:
    to: str | None = None
    swap: bool = False
    one_based: bool = False
    source: Source | None = None  # the text that links belong to
    target: Source | None = None


def convert(file: Source, conversion: Conversion) -> Iterator[bytes]:
    """Without a format named, text and CoNLL-U become CoNLL-U, and links become Pharaoh; .npy and
    .vec become each other."""
    is_npy = file.starts_with(npy.MAGIC)
    start = "" if is_npy else file.peek()
    if conversion.to in ("npy", "vec") or (
        not conversion.to and (is_npy or vec.looks_like_vec(start))
    ):
        as_text = conversion.to == "vec" if conversion.to else is_npy
        return vec.dumps(vec.read_vectors(file), as_text)
    if is_npy:
        raise UsageError("A .npy file can only become vec or npy.")
    is_links = a3.looks_like_a3(start) or pharaoh.looks_like_pharaoh(start)
    wants_links = is_links or conversion.swap or conversion.one_based
    to = conversion.to or ("pharaoh" if wants_links else "conllu")
    if to in ("pharaoh", "a3"):
        return map(str.encode, _links(file, to, conversion))
    batches = documents.stream(file)
    return map(str.encode, text.render(batches) if to == "text" else map(conllu.render, batches))


def _links(file: Source, to: str, conversion: Conversion) -> Iterator[str]:
    found = link_files.read_any(file)
    if conversion.one_based:
        if isinstance(found, a3.A3) or found.has_zero():
            raise DataError("--one-based is for Pharaoh links without a position 0.", file.name)
        found = found.shifted(-1)
    bitext = None
    if conversion.source and conversion.target:
        bitext = Bitext.join(list(parallel.stream(conversion.source, conversion.target)))
        links = link_files.fit(found, bitext, file.name).links
    elif to == "a3" or conversion.source or conversion.target:
        raise UsageError("Name both sides of the text, with --source and --target.")
    else:
        links = link_files.alone(found)
    if conversion.swap:
        links, bitext = links.swapped(), bitext and Bitext(bitext.target, bitext.source)
    if bitext and to == "a3":
        return a3.render(bitext, links)
    return pharaoh.render(links, scores=bool((links.scores != 1).any()))
