"""From any format that lrtag reads to another of the same kind."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lrtag.data.arrays import Memo
from lrtag.data.fields import NOTHING, POS, SUPERSENSE, Field, misc_value, set_misc, tidy_label
from lrtag.data.links import Bitext
from lrtag.data.sentences import MISC, Sentences
from lrtag.data.tagsets import UD_TO_PETROV
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import (
    a3,
    documents,
    lexicon,
    link_files,
    npy,
    parallel,
    pharaoh,
    registry,
    streams,
    vec,
    word_pairs,
)
from lrtag.formats.naming import require_suffix
from lrtag.formats.opening import refuse_overwriting, refuse_terminal
from lrtag.formats.streams import Source, suffix_of
from lrtag.formats.table import guesses
from lrtag.formats.wordnet import WordNet, supersense_of_key
from lrtag.formats.writing import CorpusOutput

_TARGETS = {"a lexicon": ["lexicon"], "vectors": ["npy", "vec"], "word links": ["pharaoh", "a3"]}


@dataclass(frozen=True)
class Conversion:
    field: Field = POS
    tag_map: Source | None = None
    petrov: bool = False
    supersenses: bool = False
    wordnet: str | None = None
    swap: bool = False
    one_based: bool = False
    source: Source | None = None  # the text that links belong to
    target: Source | None = None
    unchecked: Sequence[Field] = ()  # mark the labels of these as guesses


def convert(file: Source, output: CorpusOutput, conversion: Conversion) -> None:
    """Unless the output says otherwise, a corpus becomes CoNLL-U, links become Pharaoh, and a
    WordNet folder becomes a lexicon; .npy and .vec become each other."""
    to, suffix = output.to and output.to.lower(), suffix_of(output.path)
    to = to or (suffix[1:] if suffix in (".npy", ".vec", ".a3") else None)
    kind = _kind(file, to, conversion)
    if kind == "corpus":
        # Converting CoNLL-U to itself loses nothing, unless its labels are mapped.
        is_copy = conversion == Conversion(conversion.field) and output.path != "-"
        if not (is_copy and output.format().name == registry.format_of(file).name == "conllu"):
            refuse_overwriting([output.path], [file])
        output.write(_corpus(file, conversion))
        return
    refuse_overwriting([output.path], [file])
    if to not in (None, *_TARGETS[kind]):
        raise UsageError(
            f"{file.name} holds {kind}, which can become: {', '.join(_TARGETS[kind])}."
        )
    pieces: Iterator[bytes]
    if kind == "a lexicon":
        require_suffix(output.path, kind, [".tsv", ".txt"])
        pieces = map(str.encode, lexicon.render_lexicon(WordNet(file.path).lexicon()))
    elif kind == "vectors":
        to = to or ("vec" if file.starts_with(npy.MAGIC) else "npy")
        require_suffix(output.path, kind, [f".{to}"])
        refuse_terminal(output.path if to == "npy" else None)
        pieces = vec.dumps(vec.read_vectors(file), to == "vec")
    else:
        require_suffix(output.path, kind, [".txt"])
        pieces = map(str.encode, _links(file, to or "pharaoh", conversion))
    with streams.output(output.path) as stream:
        stream.writelines(pieces)


def _kind(file: Source, to: str | None, conversion: Conversion) -> str:
    """What the file holds: "corpus", or a key of _TARGETS."""
    if os.path.isdir(file.path):
        return "a lexicon" if to == "lexicon" or _is_wordnet(file) else "corpus"
    if file.starts_with(npy.MAGIC):
        return "vectors"
    if wanted := [kind for kind, names in _TARGETS.items() if to in names]:
        return wanted[0]
    if to or file.choice(registry.FORMAT_CHOICE):
        return "corpus"
    start = file.glimpse()
    if vec.looks_like_vec(start):
        return "vectors"
    is_links = a3.looks_like_a3(start) or pharaoh.looks_like_pharaoh(start)
    return "word links" if is_links or conversion.swap or conversion.one_based else "corpus"


def _is_wordnet(folder: Source) -> bool:
    start = registry.Start(folder)
    return not any(format.signature(start) for format in registry.formats().values())


def _corpus(file: Source, conversion: Conversion) -> Iterator[Sentences]:
    batches = documents.stream(file, field=conversion.field)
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
    if conversion.unchecked:
        batches = (guesses.marked(sentences, conversion.unchecked, None) for sentences in batches)
    return batches


def _mapped(sentences: Sentences, field: Field, tags: Mapping[str, str], name: str) -> Sentences:
    labels = field.with_guesses().read(sentences)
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
