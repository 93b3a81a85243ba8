"""How commands get their files. Every command passes through `guarded`, so none lacks a guard.

A parameter with the type `Source`, `Source | None`, `list[Source] | None` or `dict[str, Source]` is
an input. The user types paths, and the command gets sources with their encodings and choices. An
output is a path with a `Writes` in its annotation.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

from typer import Option

from lrtag.cli import messages
from lrtag.errors import UsageError, quoted
from lrtag.formats import opening
from lrtag.formats.naming import require_suffix
from lrtag.formats.streams import Source, suffix_of

if TYPE_CHECKING:
    from lrtag.formats.writing import CorpusOutput

STDIN = Source("-")  # as a default; each run gets a source of its own
STORED = "stored"  # in an input's annotation: one of lrtag's own files, which has no encoding


@dataclass(frozen=True)
class Writes:
    """In an output's annotation: what it will hold, and the suffixes that suit that."""

    content: str
    suffixes: Sequence[str] | None  # None where the command's data decides, and the writer checks
    is_binary: bool = False
    may_replace: str = ""  # the input that `CorpusOutput.write_labelled` gets, and then guards


MODEL = Writes("a model", [".lrtag", ".safetensors"], is_binary=True)
VECTORS = Writes("vectors", [".npy", ".vec"], is_binary=True)
REPORT = Writes("this report", [".txt", ".tsv", ".csv", ".json"])  # its command has --json
CORPUS = Writes("a corpus", None)

ToFormat = Annotated[
    str | None,
    Option("--to", metavar="FORMAT", help="By default what the output's suffix says, or conllu."),
]
Heads = Annotated[
    bool, Option("--heads", help="Write placeholder heads, which UD's validator and editors need.")
]
WriteChoices = Annotated[
    list[str] | None,
    Option("--write", metavar="KEY=VALUE", help="A choice for the output's format. Repeatable."),
]


def corpus_output(
    path: str, to: str | None = None, heads: bool = False, choices: Sequence[str] | None = None
) -> "CorpusOutput":
    """The output for the options -o, --to, --heads and --write."""
    from lrtag.formats.registry import Writing
    from lrtag.formats.writing import CorpusOutput

    pairs = {
        key: value or "yes" for key, _, value in (item.partition("=") for item in choices or ())
    }
    return CorpusOutput(path, to, Writing(heads=heads, choices=pairs))


_INPUT_TYPES: dict[Any, Any] = {
    Source: str,
    Source | None: str | None,
    list[Source]: list[str],
    list[Source] | None: list[str] | None,
    dict[str, Source]: list[str],
}
_Encodings = Annotated[
    list[str] | None,
    Option(metavar="[FILE=]NAME", help="The encoding of an input that is not UTF-8. Repeatable."),
]
_Choices = Annotated[
    list[str] | None,
    Option(
        metavar="[FILE:]KEY=VALUE", help="How to read an input, such as format=table. Repeatable."
    ),
]
_Quiet = Annotated[bool, Option("--quiet", "-q", help="Report only warnings and errors.")]


def _parts(parameter: Parameter) -> tuple[Any, ...]:
    """Its type, and then whatever else is in its annotation."""
    annotation = parameter.annotation
    return get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)


def _as_typed(parameter: Parameter) -> Parameter:
    kind, *notes = _parts(parameter)
    if kind not in _INPUT_TYPES:
        return parameter
    default = "-" if parameter.default is STDIN else parameter.default
    return parameter.replace(annotation=Annotated[_INPUT_TYPES[kind], *notes], default=default)


def _by_language(items: Sequence[str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for item in items:
        language, _, path = item.partition("=")
        if not (language and path) or language in paths:
            raise UsageError(f"{quoted(item)}: name each language once, as in wo=nt.wo.txt.")
        paths[language] = path
    return paths


def _opened(parameter: Parameter, typed: Any) -> tuple[Any, list[Source]]:
    """The command's argument for what the user typed, and the sources in it."""
    kind, *notes = _parts(parameter)
    if kind not in _INPUT_TYPES or typed is None:
        return typed, []
    if kind == dict[str, Source]:
        named = {language: Source(path) for language, path in _by_language(typed).items()}
        return named, list(named.values())
    paths = [typed] if isinstance(typed, str) else typed
    found = [Source(path, is_stored=STORED in notes) for path in paths]
    return found[0] if isinstance(typed, str) else found, found


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer should see it, with --encoding, --read and --quiet added."""
    parameters = inspect.signature(command).parameters
    outputs = {
        name: note
        for name, parameter in parameters.items()
        for note in _parts(parameter)
        if isinstance(note, Writes)
    }

    @wraps(command)
    def run(quiet: bool, encoding: Any = None, read: Any = None, **typed: Any) -> None:
        messages.set_quiet(quiet)
        opened = {name: _opened(parameters[name], value) for name, value in typed.items()}
        inputs = [source for _, sources in opened.values() for source in sources]
        opening.prepare(inputs, encoding or (), read or ())
        written = {
            typed[name]: writes for name, writes in outputs.items() if typed[name] is not None
        }
        opening.refuse_overwriting([typed[name] for name in outputs if typed[name]], [])
        for path, writes in written.items():
            spared = opened[writes.may_replace][0] if writes.may_replace else None
            opening.refuse_overwriting([path], [s for s in inputs if s is not spared])
            if not path:
                raise UsageError("The name of an output is empty.")
            if writes.suffixes is not None:
                require_suffix(path, writes.content, writes.suffixes)
            if writes is REPORT:
                is_json = typed["as_json"] or suffix_of(path) == ".json"
                opened["as_json"] = is_json, []
                require_suffix(path, "JSON", [".json"] if is_json else REPORT.suffixes or ())
            if writes.is_binary:
                opening.refuse_terminal(path)
        command(**{name: argument for name, (argument, _) in opened.items()})

    added = {"quiet": (_Quiet, False)}
    if any(_parts(parameter)[0] in _INPUT_TYPES for parameter in parameters.values()):
        added = {"encoding": (_Encodings, None), "read": (_Choices, None), **added}  # type: ignore[dict-item]
    shown = [
        *map(_as_typed, parameters.values()),
        *(
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, (annotation, default) in added.items()
        ),
    ]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return run
