"""`build` on files: reading what the user has, and choosing the recipe."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from lrtag.data.choices import ALL_FIELDS, CLOSED_CLASSES, Recipe
from lrtag.data.fields import GLOSS, POS, Field
from lrtag.errors import DataError, UsageError, require_extra
from lrtag.features.extra_inputs import Lexicon
from lrtag.formats import documents, verses
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source
from lrtag.model.pipeline import Pipeline
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.loading import read_stored, restore
from lrtag.tagging.sources import load_sources
from lrtag.training.built import Built
from lrtag.training.gold import columns_in, fields_to_read, merged, with_helpers
from lrtag.training.label_slips import mended
from lrtag.training.raw_text import read_raw
from lrtag.workbench.lexicons import read_listed


@dataclass(frozen=True)
class Resources:
    gold: Sequence[Source] = ()
    raw: Sequence[Source] = ()
    sources: Sequence[Source] = ()
    target: Source | None = None
    lexicon: Source | None = None
    init: Source | None = None  # an earlier model for the language
    related: Sequence[Source] = ()  # annotation in other languages
    source_models: Sequence[Source] = ()  # taggers for the sources that have no labels

    @property
    def files(self) -> list[Source]:
        single = filter(None, [self.target, self.lexicon, self.init])
        return [*self.gold, *self.raw, *self.sources, *self.source_models, *self.related, *single]


@dataclass(frozen=True)
class BuildOptions:
    fields: Sequence[str] = ()  # as the user names them; by default those of `init`, or upos
    recipe: Recipe = "default"
    closed_classes: Collection[str] = CLOSED_CLASSES
    encoder: str | None = None  # a pretrained transformer, as a teacher
    skip_long: bool = False  # leave out pairs that are too long to align


def build_files(given: Resources, options: BuildOptions, run: Run) -> Built:
    _check_usage(given, options)
    old = old_model(given.init) if given.init else None
    names = [name.strip() for item in options.fields for name in item.split(",")]
    wants_all = ALL_FIELDS in map(str.lower, names)
    named = [Field.named(name) for name in names if name.lower() != ALL_FIELDS]
    if not names:
        named = list(old.fields) if old else [POS]

    if given.target:
        verses.pair(given.sources, given.target)
    read = fields_to_read(named)
    annotated = [documents.load(source, read, spacing=True) for source in given.gold]
    sources = load_sources(given.sources, given.source_models, read, run.threads)
    for source in sources:
        if not any(map(source.has, read)) and (source.from_text or POS in named or wants_all):
            raise DataError(
                "no word has a label. Give annotated CoNLL-U, or name a tagger for this text's "
                "language with --source-model.",
                source.file,
            )
    related = [documents.load(source, read) for source in given.related]
    columns = columns_in(annotated)
    fields = list(dict.fromkeys([*(columns or [POS]) * wants_all, *named]))
    _check_fields(fields, annotated, [*sources, *related], options)
    for field in dict.fromkeys([*fields, POS]):
        sources = mended(sources, field)
    gold = merged(annotated, with_helpers(fields, annotated)) if annotated else None

    relatives = [(doc.file, merged([doc], _borrowable(fields, doc))) for doc in related]

    unannotated = [*given.raw, *filter(None, [given.target])]
    tokenizer = old.tokenizer if old else Tokenizer.learn(annotated, unannotated)
    target = documents.load(given.target, (), tokenizer.reader()) if given.target else None
    if target and not (annotated or old):
        tokenizer = Tokenizer.learn([target], given.raw)
    entries, glosses = read_listed(given.lexicon, fields, gold)
    raw = read_raw(given.raw, tokenizer, options.recipe)

    # The recipes are imported once the input is known to be sound: torch takes a while to load.
    with serial_blas():
        if gold and options.recipe == "mse":
            from lrtag.papers.magistry2018.two_pass import TwoPasses

            passes = TwoPasses(raw, options.closed_classes, run)
            model = Pipeline.of(passes.train(gold.labelled(fields[0]), fields[0]))
        else:
            from lrtag.training.build import Materials, build
            from lrtag.workbench.teaching import Teaching

            teaching = Teaching(
                gold, sources, target, relatives, options.encoder, options.skip_long
            )
            lexicon = Lexicon.of(entries) if entries else None
            materials = Materials(
                raw, *teaching.sources_for(fields, run), lexicon, [*entries], glosses
            )
            model = build(materials, fields, run, old.starting_point if old else None, old)

    model = replace(model, tokenizer=tokenizer)
    settings: dict[str, object] = {"recipe": options.recipe, "seed": run.seed}
    if options.encoder:
        settings["encoder"] = options.encoder.replace("\\", "/").rstrip("/").rpartition("/")[2]
    words = {"annotated": int(gold.only(fields).known.sum()) if gold else 0}
    words |= {"translated": target.corpus.size} if target else {}
    words |= {"related": sum(doc.corpus.size for doc in related)} if related else {}
    stored = model.stored().made_from(given.files, **settings)
    unlearned = [field for field in columns if field not in fields] * (not names and not old)
    return Built(model, stored, words | {"raw": raw.size}, unlearned)


def _borrowable(fields: Sequence[Field], document: Document) -> list[Field]:
    return with_helpers([field for field in fields if not field.is_open], [document])


def old_model(source: Source) -> Pipeline:
    model = restore(read_stored(source), source.name)
    if model.starting_point is None and GLOSS not in model.fields:
        raise DataError(
            "only a model from `build` can be built on. Fine-tune this one with "
            "`lrtag train-tagger --init`.",
            source.name,
        )
    return model


def _check_usage(given: Resources, options: BuildOptions) -> None:
    if bool(given.sources) != bool(given.target):
        raise UsageError("--source is an annotated text and --target its translation: give both.")
    if not (given.gold or given.sources or given.related):
        raise UsageError(
            "Give annotation with --gold, or a translation with --source and --target, or a "
            "related language's annotation with --related."
        )
    if not (given.gold or given.target or given.raw):
        raise UsageError("--related needs text in your own language too. Give it with --raw.")
    others = given.sources or given.related or given.lexicon or given.init or options.encoder
    if options.recipe == "mse" and (others or not given.raw):
        raise UsageError("--recipe mse takes --gold and --raw, and nothing else.")
    if options.encoder and not (given.raw or given.target):
        raise UsageError("--encoder teaches through text in your language. Give it with --raw.")
    if options.encoder and given.init:
        raise UsageError("--init keeps what an encoder taught the old model. Leave out --encoder.")
    if options.encoder:
        require_extra("encoder", "transformers")


def _check_fields(
    fields: Sequence[Field],
    annotated: Sequence[Document],
    sources: Sequence[Document],
    options: BuildOptions,
) -> None:
    """Each field must be in some file, and each file must have something to teach."""
    if options.recipe == "mse" and (len(fields) > 1 or fields[0].is_open):
        raise UsageError("--recipe mse learns one field, which cannot be lemma or gloss.")
    if not annotated and any(field.is_open for field in fields):
        raise UsageError(
            "Lemmas and glosses are learned from --gold, and not from another language."
        )
    for document in annotated:
        if not any(map(document.has, fields)):
            document.labelled(fields[0])
    for source in sources:  # beside gold, any source helps with its POS tags
        if not any(map(source.has, [*fields, POS] if annotated else fields)):
            source.labelled(fields[0])
    for field in fields:
        teachers = [*annotated, *([] if field.is_open else sources)]
        next((document for document in teachers if document.has(field)), teachers[0]).labelled(
            field
        )
