"""Every command, from files and pipes, and the Python API: tiny, usual and tenfold input."""

import codecs
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import tagging
from benchmarks.harness import Bench, Table

API = (
    "import lrtag, sys; "
    "lrtag.load('model').tag_sentences(line.split() for line in open(sys.argv[1]))"
)
# In order: later lines read what earlier ones wrote. $t is text, and $c is the same text, tagged.
COMMANDS = {
    "`tag`": "lrtag tag -m model $t -o $c",
    "`tag`, CoNLL-U in a pipe": "cat $c | lrtag tag -m model > /dev/null",
    "`tag`, one-word sentences": "tr ' ' '\\n' < $t | lrtag tag -m model > /dev/null",
    "`tag`, 5,000-word sentences": "lrtag tag -m model $t.long > /dev/null",
    "`tag`, all words different": "lrtag tag -m model $t.types > /dev/null",
    "`Model.tag_sentences`": f'python -c "{API}" $t',
    "`build`, as the raw text": "lrtag build --gold gold.conllu.xz --raw $t -o built",
    "`tokenize`": "lrtag tokenize $t > /dev/null",
    "`convert --to text`": "lrtag convert $c --to text > /dev/null",
    "`convert --to csv`": "lrtag convert $c --to csv > table.csv",
    "`convert`, from CSV": "lrtag convert table.csv > /dev/null",
    "`check`": "lrtag check $c",
    "`eval --html`": "lrtag eval $c $c --html report.html > /dev/null",
    "`split`": "lrtag split $c -o part",
    "`select`": "lrtag select -m model $t --words 200 > /dev/null",
    "`segment`": "lrtag segment $t > morphs.conllu",
    "`extract-cues`": "lrtag extract-cues morphs.conllu > cues",
    "`train-mse`": "lrtag train-mse cues -o mse.npy",
    "`mimick`": "lrtag mimick mse.npy --words $t -o more.npy",
    "`align`": "lrtag align $t $t.cipher > links",
    "`project --align`": "lrtag project --align links $c $t.cipher > /dev/null",
    "`encode-cooc`": "lrtag encode-cooc a=$c b=$t.cipher -o cooc.npy",
    "`train-rnn`": "lrtag train-rnn $c --cooc cooc.npy -o rnn",
    "`info`": "lrtag info rnn > /dev/null",
    "`train-tagger`": "lrtag train-tagger $c -o bilstm",
    "`train-tagger --arch tnt`": "lrtag train-tagger $c --arch tnt -o tnt",
    "`tag` with TnT": "lrtag tag -m tnt $t > /dev/null",
    "`curve --recipe tnt`": "lrtag curve --gold $c --recipe tnt > /dev/null",
    "`plot confusion`": "lrtag plot confusion $c $c -o confusion.png",
}


def write_texts(source: Path, every: int, folder: Path) -> None:
    text, rng = "\n".join(source.read_text().split("\n")[:-1:every]) + "\n", random.Random(0)
    words = text.split()
    long = (" ".join(words[n : n + 5000]) + "\n" for n in range(0, len(words), 5000))
    novel = (word + "".join(rng.choices("aeiklmnost", k=6)) for word in words)
    (folder / "text").write_text(text)
    (folder / "text.cipher").write_text(codecs.encode(text, "rot13"))  # stands in for a translation
    (folder / "text.long").write_text("".join(long))
    (folder / "text.types").write_text("".join(w + rng.choice("\n" + " " * 12) for w in novel))


def scaling(bench: Bench) -> list[Table]:
    bench.run("cp {} model", tagging.model(bench, "sme", "train"))
    folder = bench.data / "pos" / "sme"
    bench.run("cp {} gold.conllu.xz", folder / "train-1k.conllu.xz")
    source = bench.plain(folder / "raw.txt.xz")
    sizes = {"200 words": 10_000, "200k words": 10, "2M words": 1}
    rows = [[name] for name in COMMANDS]
    for every in sizes.values():
        # In a process of its own: the commands would inherit this one's peak memory.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            pool.submit(write_texts, source, every, bench.work).result()
        for row, line in zip(rows, COMMANDS.values(), strict=True):
            seconds, memory = bench.run("t=text c=tagged.conllu; " + line)
            row.append(f"{seconds:.1f} s, {memory:.0f} MiB")
    return [[["North Sami", *sizes], *rows]]
