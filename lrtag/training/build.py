"""The main job: the best tagger from whatever the user has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lrtag.data.choices import CLOSED_CLASSES, Recipe
from lrtag.data.corpus import Corpus
from lrtag.data.fields import POS, SUPERSENSE, Field
from lrtag.errors import UsageError, require_extra
from lrtag.features.extra_inputs import Lexicon
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.loading import Pipeline
from lrtag.training.built import Built
from lrtag.training.gold import merged

if TYPE_CHECKING:
    from lrtag.training.translation import Translation


@dataclass(frozen=True)
class Resources:
    gold: Sequence[Source] = ()
    raw: Sequence[Source] = ()
    sources: Sequence[Source] = ()
    target: Source | None = None
    lexicon: Source | None = None

    @property
    def files(self) -> list[Source]:
        return [*self.gold, *self.raw, *self.sources, *filter(None, [self.target, self.lexicon])]


@dataclass(frozen=True)
class Building:
    field: Field
    seed: int
    threads: int
    recipe: Recipe = "default"
    closed_classes: Collection[str] = CLOSED_CLASSES
    encoder: str | None = None  # a pretrained model, as a teacher


def build(given: Resources, how: Building) -> Built:
    _check_usage(given, how)
    fields = list(dict.fromkeys([how.field, POS]))
    annotated = [documents.load(source, fields) for source in given.gold]
    gold = {how.field: merged(annotated, how.field)} if annotated else {}
    if how.field == SUPERSENSE and (with_pos := [doc for doc in annotated if doc.has(POS)]):
        gold[POS] = merged(with_pos, POS)
    tokenizer = Tokenizer.learn(annotated)
    lexicon = Lexicon.read(given.lexicon)
    sources = [documents.load(source, fields) for source in given.sources]
    for source in sources:  # beside gold, any source helps with its POS tags
        source.labelled(POS if annotated and source.has(POS) else how.field)
    target = documents.load(given.target, (), tokenizer.reader()) if given.target else None
    if target and not annotated:
        tokenizer = Tokenizer.learn([target])
    raw = read_raw(given.raw, tokenizer, how.recipe)

    # The recipes are imported once the input is known to be sound: torch takes a while to load.
    with serial_blas():
        if how.recipe == "mse":
            from lrtag.papers.magistry2018.two_pass import TwoPasses

            passes = TwoPasses(raw, how.closed_classes, how.seed, how.threads)
            pipeline = Pipeline(passes.train(gold[how.field], how.field))
        else:
            from lrtag.training.default import Materials, train_pipeline

            translation = _aligned(sources, target, how.threads) if target else None
            pipeline = train_pipeline(Materials(gold, raw, translation, lexicon), how)
    settings: dict[str, object] = {"recipe": how.recipe, "seed": how.seed}
    if how.encoder:
        settings["encoder"] = how.encoder.rstrip("/").rpartition("/")[2]
    model = replace(pipeline, tokenizer=tokenizer).stored().made_from(given.files, **settings)
    words = {"annotated": int(gold[how.field].annotation.known.sum()) if gold else 0}
    words |= {"translated": target.corpus.size} if target else {}
    return Built(model, words | {"raw": raw.size})


def _check_usage(given: Resources, how: Building) -> None:
    if bool(given.sources) != bool(given.target):
        raise UsageError("--source is an annotated text and --target its translation: give both.")
    if not (given.gold or given.sources):
        raise UsageError(
            "Give annotation with --gold, or a translation with --source and --target."
        )
    if how.recipe == "mse" and (given.sources or given.lexicon or how.encoder or not given.raw):
        raise UsageError("--recipe mse takes --gold and --raw, and nothing else.")
    if how.encoder and not (given.gold and (given.raw or given.target)):
        raise UsageError("--encoder learns from --gold and teaches through --raw text: give both.")
    if how.encoder:
        require_extra("encoder", "transformers")


def _aligned(sources: Sequence[Document], target: Document, threads: int) -> "Translation":
    from lrtag.training.translation import Translation

    return Translation.aligned(sources, target, threads)


def read_raw(files: Sequence[Source], tokenizer: Tokenizer, recipe: str) -> Corpus:
    """The text as the gold would have split it.

    Every eighth sentence keeps its contractions, so that the tagger also knows them whole. The
    published recipe takes the tokens as they are.
    """
    parts = []
    for file in files:
        document = documents.load(file, reader=tokenizer.reader("prose"))
        words, tokens = document.corpus, document.tokens()[0]
        if recipe == "mse" and document.from_text:
            parts.append(tokens)
        elif recipe == "mse" or not document.ranges:
            parts.append(words)
        else:
            whole = np.arange(len(words)) % 8 == 7
            parts += [words.take(np.flatnonzero(~whole)), tokens.take(np.flatnonzero(whole))]
    return Corpus.join(parts)
