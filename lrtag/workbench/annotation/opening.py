"""From the files that a user names to a session."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lrtag.data.choices import ALL_FIELDS
from lrtag.data.fields import GLOSS, MORPHS, POS, WORD_COLUMNS, Field
from lrtag.errors import UsageError
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source, rereadable
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Tagger
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.gold import fields_to_read
from lrtag.training.raw_text import read_raw
from lrtag.workbench.annotation.folder import SessionFolder
from lrtag.workbench.annotation.gold_file import GoldFile
from lrtag.workbench.annotation.learner import Learner, Snapshot
from lrtag.workbench.annotation.rounds import Setting
from lrtag.workbench.annotation.session import Session
from lrtag.workbench.annotation.tagsets import default_tagset, read_tagset
from lrtag.workbench.annotation.text import Text
from lrtag.workbench.annotation.worker import Runner, Worker
from lrtag.workbench.building import old_model


@dataclass(frozen=True)
class Inputs:
    text: Source
    gold: Path  # is written, and read if it exists
    model: Source | None = None
    raw: Sequence[Source] = ()
    more_gold: Sequence[Source] = ()  # is learned from, and never changed
    tagset: Source | None = None  # for the first field
    fields: Sequence[str] = ()  # as the user names them


@contextmanager
def open_session(
    given: Inputs, run: Run, runner: type[Runner[Setting]] = Worker
) -> Iterator[Session]:
    """Nothing is learned until `session.learner` is told to `start`, or to `catch_up`."""
    if given.gold.suffix.lower() != ".conllu" or (given.gold.exists() and not given.gold.is_file()):
        raise UsageError("-o is the file for your decisions: give a name that ends in .conllu.")
    model = old_model(given.model) if given.model else None
    fields = _fields(given.fields, model)
    if given.tagset and fields[0].is_open:
        raise UsageError(f"--tagset is for the first field, and {fields[0].name} has no tagset.")
    listed = read_tagset(given.tagset, fields[0]) if given.tagset else None
    if listed and model and fields[0] in model.fields:
        labels = getattr(model.head(fields[0]), "labels", [])
        if 2 * len(listed.help.keys() & set(labels)) < len(labels):
            raise UsageError("The model's labels are not those of --tagset. Leave out one of them.")
    read, shown = fields_to_read(fields), _shown(fields)
    more_gold = [documents.load(source, read, spacing=True) for source in given.more_gold]
    for document in more_gold:
        if not any(map(document.has, fields)):
            document.labelled(fields[0])
    with ExitStack() as stack:
        stack.enter_context(serial_blas())
        source = stack.enter_context(rereadable(given.text))
        tokenizer = model.tokenizer if model else Tokenizer.learn(more_gold, [source, *given.raw])
        text = Text(source, tokenizer.reader("prose"), shown)
        raw = read_raw(given.raw, tokenizer, "default")
        folder = SessionFolder(given.gold)
        stack.callback(folder.close)
        gold = GoldFile(given.gold, text, shown, folder.backup)
        files = filter(None, [source, given.model, *given.raw, *given.more_gold])
        facts = [*(file.checksum for file in files), *(field.name for field in fields), run.seed]
        folder.inputs = hashlib.sha256(repr(facts).encode()).hexdigest()

        quiet = Run(run.seed, run.threads, "cpu")
        setting = Setting(text.corpus, raw, more_gold, fields, model, quiet)
        learner = Learner(setting, folder, Snapshot.of(gold), runner)
        stack.callback(learner.close)
        tagsets = {f: default_tagset(f, _labels_in_use(f, model, more_gold, gold)) for f in shown}
        yield Session(gold, learner, tagsets | ({fields[0]: listed} if listed else {}))


def _fields(typed: Sequence[str], model: Pipeline | None) -> list[Field]:
    names = [name.strip() for item in typed for name in item.split(",")]
    groups = (WORD_COLUMNS if name.lower() == ALL_FIELDS else [Field.named(name)] for name in names)
    fields = [field for group in groups for field in group] or (model.fields if model else [POS])
    return list(dict.fromkeys(fields))


def _shown(fields: Sequence[Field]) -> list[Field]:
    """A word's glosses come with its morphs."""
    if GLOSS in fields and MORPHS.name in [field.name for field in fields]:
        raise UsageError("--field gloss includes the morphs. Leave out --field MSeg.")
    return [own for field in fields for own in ([MORPHS, GLOSS] if field == GLOSS else [field])]


def _labels_in_use(
    field: Field, model: Pipeline | None, more_gold: Sequence[Document], gold: GoldFile
) -> set[str]:
    heads = [head for head in model.heads if head.field == field] if model else []
    return {
        *(label for head in heads if isinstance(head, Tagger) for label in head.labels),
        *(label for document in more_gold for label in document.annotations[field].labels),
        *(label for passage in gold.passages.values() for _, label in passage.decisions[field]),
        *gold.text.labels.get(field, ()),
    }
