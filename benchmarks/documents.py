"""Reading linguists' formats and writing them back, at two sizes."""

import re
from itertools import count

from benchmarks.harness import ROOT, Bench, Table

# By example: the part that is repeated, and the words in it.
PARTS = {
    "farm.flextext": (r"<phrase>.*</phrase>\n", 44),
    "farm.txt": (r"\\ref .*", 44),
    "talk.eaf": (r" *<ANNOTATION>.*?</ANNOTATION>\n", 5),
    "letter.xml": (r"<p>Dit.*?</p>\n", 10),
    "news.vrt": (r"<s>.*</s>\n", 6),
}
SIZES = (10_000, 100_000)


def _enlarged(name: str, words: int) -> str:
    pattern, size = PARTS[name]
    text = (ROOT / "examples" / "documents" / name).read_text(encoding="utf-8")
    text = re.sub(pattern, lambda part: part[0] * (words // size), text, count=1, flags=re.DOTALL)
    numbers = count(1)
    return re.sub(r'(?<=ANNOTATION_ID=")a\d+', lambda _: f"a{next(numbers)}", text)


def scaling(bench: Bench) -> Table:
    bench.run("lrtag build --gold {} -o model", ROOT / "examples" / "afrikaans" / "train.conllu")
    commands = {
        "`convert`": "lrtag convert {} > /dev/null",
        "`tag -o`": "lrtag tag -m model {} -o {}",
    }
    table = [
        ["Seconds, MiB", *(f"{title}, {size:,} words" for size in SIZES for title in commands)]
    ]
    for name in PARTS:
        row = [name]
        for size in SIZES:
            (bench.work / name).write_text(_enlarged(name, size), encoding="utf-8")
            costs = (bench.run(line, name, f"tagged-{name}") for line in commands.values())
            row += [f"{cost.seconds:.1f}, {cost.mebibytes:.0f}" for cost in costs]
        table.append(row)
    return table
