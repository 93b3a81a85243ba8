"""From any format that lrtag reads to another of the same kind."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lrtag.data.arrays import Memo
from lrtag.data.choices import CorpusFormat
from lrtag.data.fields import NOTHING, POS, SUPERSENSE, Field, misc_value, set_misc, tidy_label
from lrtag.data.links import Bitext
from lrtag.data.sentences import MISC, Sentences
from lrtag.data.tagsets import UD_TO_PETROV
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import (
    a3,
    conllu,
    documents,
    link_files,
    npy,
    parallel,
    pharaoh,
    spacing,
    table,
    text,
    vec,
    word_pairs,
)
from lrtag.formats.streams import Source
from lrtag.formats.wordnet import WordNet, supersense_of_key


@dataclass(frozen=True)
class Conversion:
    to: str | None = None
    layout: CorpusFormat | None = None  # of the input
    field: Field = POS
    tag_map: Source | None = None
    petrov: bool = False
    supersenses: bool = False
    wordnet: str | None = None
    swap: bool = False
    one_based: bool = False
    source: Source | None = None  # the text that links belong to
    target: Source | None = None


def format_named_by(file: str, output: str) -> str | None:
    """A corpus written to a .csv or .tsv file becomes a table."""
    suffix = output.lower().rpartition(".")[2]
    return suffix if suffix in ("csv", "tsv") and not os.path.isdir(file) else None


def convert(file: Source, conversion: Conversion) -> Iterator[bytes]:
    """Without a format named, a corpus becomes CoNLL-U, links become Pharaoh, and a WordNet folder
    becomes a lexicon; .npy and .vec become each other."""
    if conversion.to == "lexicon" or os.path.isdir(file.path):
        if conversion.to not in (None, "lexicon"):
            raise UsageError("A folder can only be WordNet's, and become a lexicon.")
        return map(str.encode, word_pairs.render_lexicon(WordNet(file.path).lexicon()))
    is_npy = file.starts_with(npy.MAGIC)
    documents.refuse_office_files(file)
    start = "" if is_npy or conversion.layout else file.peek()
    if conversion.to in ("npy", "vec") or (
        not conversion.to and (is_npy or vec.looks_like_vec(start))
    ):
        as_text = conversion.to == "vec" if conversion.to else is_npy
        return vec.dumps(vec.read_vectors(file), as_text)
    if is_npy:
        raise UsageError("A .npy file can only become vec or npy.")
    is_links = bool(start) and (a3.looks_like_a3(start) or pharaoh.looks_like_pharaoh(start))
    wants_links = is_links or conversion.swap or conversion.one_based
    to = conversion.to or ("pharaoh" if wants_links else "conllu")
    write = _links if to in ("pharaoh", "a3") else _corpus
    return map(str.encode, write(file, to, conversion))


def _corpus(file: Source, to: str, conversion: Conversion) -> Iterator[str]:
    batches = documents.stream(file, field=conversion.field, layout=conversion.layout)
    if conversion.supersenses or conversion.wordnet:
        wordnet = WordNet(conversion.wordnet) if conversion.wordnet else None
        batches = (_with_supersenses(sentences, wordnet) for sentences in batches)
    if conversion.tag_map:
        pairs = word_pairs.read(conversion.tag_map)
        tags = pairs | {tidy_label(old): new for old, new in pairs.items()}
        batches = (_mapped(s, conversion.field, tags, conversion.tag_map.name) for s in batches)
    if conversion.petrov:
        twelve = {tag: tag for tag in UD_TO_PETROV.values()} | UD_TO_PETROV
        batches = (_mapped(s, conversion.field, twelve, "UD's tagset") for s in batches)
    if to in ("table", "csv", "tsv"):
        return table.render(batches, conversion.field, "\t" if to == "tsv" else ",")
    if to == "running-text":
        return spacing.running_text(batches)
    return text.render(batches) if to == "text" else map(conllu.render, batches)


def _mapped(sentences: Sentences, field: Field, tags: Mapping[str, str], name: str) -> Sentences:
    labels = field.read(sentences)
    if missing := set(labels) - {None, NOTHING, *tags}:
        word, label = next((n, label) for n, label in enumerate(labels) if label in missing)
        message = f"the tag {quoted(label or '')} is not in {name}. Add it to the table of --map."
        raise DataError(message, sentences.file, int(sentences.lines[word]))
    return field.write(sentences, [label and tags.get(label, label) for label in labels])


def _with_supersenses(sentences: Sentences, wordnet: WordNet | None) -> Sentences:
    def supersense(misc: str) -> str | None:
        found: list[str | None]
        if senses := misc_value(misc, "SenseKey"):
            found = list(map(supersense_of_key, senses.replace(";", ",").split(",")))
        elif senses := misc_value(misc, "Synset"):
            found = [
                wordnet.supersense(name.strip()) if wordnet else None for name in senses.split(",")
            ]
        else:
            return misc_value(misc, SUPERSENSE.name)
        if not all(found):
            line = int(sentences.lines[sentences.columns[MISC].index(misc)])
            remedy = "Correct it." if wordnet or "%" in senses else "Name WordNet with --wordnet."
            raise DataError(
                f"the sense {quoted(senses)} is unknown. {remedy}", sentences.file, line
            )
        return ",".join(dict.fromkeys(filter(None, found)))

    values = map(Memo(supersense).__getitem__, sentences.columns[MISC])
    return set_misc(sentences, SUPERSENSE.name, list(values))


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
