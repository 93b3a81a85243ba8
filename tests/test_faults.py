"""Whatever happens to a command or its input, the result is right or the error is clear."""

import json
import random
import resource
import subprocess
import time
import tracemalloc
from contextlib import suppress

import pytest
from helpers import BIN, EXAMPLE, STORED, chopped, conllu_of, lrtag, refused

from lrtag.data.fields import POS
from lrtag.errors import LrtagError
from lrtag.formats import (
    conllu,
    cooc,
    cue_lines,
    documents,
    grid,
    link_files,
    model_file,
    registry,
    vec,
)
from lrtag.formats.streams import Source
from lrtag.tagging.loading import read_model, read_stored
from lrtag.tagging.steps import steps_for
from lrtag.tagging.streaming import Tagging

GOLD, TEXT = EXAMPLE / "senses.conllu", EXAMPLE / "parallel.af.txt"
ENGLISH = EXAMPLE / "parallel.en.conllu"
WRITERS = {
    "build": ["--gold", GOLD],
    "tag": ["-m", STORED / "bilstm.lrtag", TEXT],
    "eval": [GOLD, GOLD],
    "align": [ENGLISH, TEXT],
    "project": [ENGLISH, TEXT, "--method", "weighted"],
    "encode-cooc": [f"en={ENGLISH}", f"af={TEXT}"],
    "train-rnn": [GOLD, "--cooc", STORED / "cooc.npy", "--lang", "af"],
    "segment": [TEXT],
    "extract-cues": [TEXT],
    "train-mse": ["cues"],
    "mimick": [STORED / "vectors.npy", "--words", TEXT],
    "train-tagger": [GOLD, "--arch", "maxent"],
    "tokenize": [TEXT],
    "select": [TEXT, "--words", "20"],
    "split": [TEXT],
    "curve": ["--gold", GOLD, "--recipe", "tnt"],
    "convert": [GOLD, "--to", "csv"],
    "plot": ["confusion", GOLD, GOLD],
}


@pytest.mark.parametrize("command", WRITERS)
def test_output_is_repeatable_and_survives_a_kill_and_a_full_disk(write, command):
    write("cues", "a\tx\nb\ty\na\ty\n" * 3)
    name = "out.svg" if command == "plot" else "out"
    path = write("out.train.txt" if command == "split" else name, "earlier")
    arguments = command, *WRITERS[command], "-o", name

    started = time.monotonic()
    lrtag(*arguments)
    duration, whole = time.monotonic() - started, path.read_bytes()
    path.write_text("earlier")
    with subprocess.Popen([BIN / "lrtag", *arguments], stderr=subprocess.DEVNULL) as process:
        time.sleep(duration * random.Random(command).uniform(0.5, 1))
        process.kill()
    assert path.read_bytes() in (b"earlier", whole)

    path.write_text("earlier")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))}
    assert "cannot write" in refused(*arguments, **full)
    assert path.read_bytes() == b"earlier"
    path.with_name("out.cells").unlink(missing_ok=True)
    lrtag(*arguments)
    assert path.read_bytes() == whole


def corpus(source):
    """What is read can be written, and read again as the same."""
    written = "".join(map(conllu.render, documents.stream(source)))
    again = documents.stream(chopped(written), layout="conllu")
    assert "".join(map(conllu.render, again)) == written
    documents.load(chopped(written), [POS]).tokens()


A3 = "# Sentence pair (1) source length 2 target length 1\nx\nNULL ({ }) a ({ 1 }) b ({ })\n"
READERS = {
    "conllu": (corpus, "# a\n1-2\tdu" + "\t_" * 8 + "\n" + conllu_of("de/ADP le/DET", "a/X")),
    "table": (corpus, 'sentence;id;form;upos;comments\n1;1;"a;";NOUN;# c\n1;2;b;X;\n2;1;c;X;\n'),
    "columns": (corpus, "a\tNOUN\nb\tVERB\n\nc\tX\n"),
    "slashes": (corpus, "a/NOUN b/VERB\n1/2/NUM\n"),
    "semcor": (corpus, "<contextfile x=y><s snum=1><wf pos=NN lexsn=1:05:00::>a_b</wf></s>\n"),
    "a3": (link_files.read_gold, A3),
    "pharaoh": (link_files.read_gold, "0-0 1-2:0.5\n\n3p4 2?1\n"),
    "wpt": (link_files.read_gold, "1 1 1 S\n2 3 4 P\n"),
    "vec": (vec.read_vectors, "2 2\na 0.5 1e-3\nb -1 2\n"),
    "cues": (lambda source: list(cue_lines.read(source)), "a\tprev-form b\nb\tmorpheme -a\n"),
    "lexicon": (registry.read_lexicon, "word,pos,weight\na,NOUN,0.5\nb c,VERB\n"),
    "grid": (grid.read, "recipe,annotated,raw,accuracy,deviation,runs\ntnt,5,0,0.5,0.1,2\n"),
    "vectors.npy": (vec.read_vectors, None),
    "cooc.npy": (cooc.read, None),
}
PIECES = [*'\t\n\r ;,"#-./_0([{<é\u2028\x85\u00a0²٣', "", "9" * 9, "9" * 30, "nan", "\n\n", "-1"]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        place = rng.randrange(min(len(data), 400) + 1)
        data = data[:place] + rng.choice(PIECES).encode() + data[place + rng.choice([0, 1, 1, 5]) :]
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data


@pytest.fixture
def capped():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused(capped, name):
    (read, sample), rng, refusals = READERS[name], random.Random(name), 0
    data = sample.encode() if sample else (STORED / name).read_bytes()
    read(chopped(data))
    for _ in range(300):
        try:
            read(chopped(mutated(data, rng)))
        except LrtagError:
            refusals += 1
    assert refusals


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value))[:2]:
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("kind", ["bilstm", "elman", "lample", "maxent", "tnt"])
def test_a_forged_header_with_a_right_checksum_tags_or_is_refused(capped, kind):
    stored, rng = read_stored(Source(STORED / f"{kind}.lrtag")), random.Random(kind)
    text = "Die hond van du roi, l'ami."
    for _ in range(150):
        header = json.loads(json.dumps(stored.header))
        container, key = rng.choice(list(places(header)))
        container[key] = rng.choice([None, -1, 0, 1e30, "", "a\tb", [], [1], {}, {"a": 1}])
        forged = model_file.dumps(model_file.Stored(stored.kind, header, stored.arrays))
        with suppress(LrtagError):
            model = read_model(chopped(forged), "af")
            tagging = Tagging(steps_for([model]), confidence=True)
            tagged = b"".join(tagging.render(chopped(text), model.tokenizer.reader(), 1))
            assert documents.load(chopped(tagged)).corpus.size >= 6
