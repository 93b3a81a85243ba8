"""Damaged documents end in a result or in a message, and what is written can be read again."""

import os
import random
import re

import pytest
import test_elan
import test_flex
import test_tei
import test_toolbox
import test_vertical
from documents import labelled, words_in

from lrtag.errors import LrtagError
from lrtag.formats import registry
from lrtag.formats.streams import Source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
DOCUMENTS = {
    "a.flextext": test_flex.EVERY_KIND,
    "b.flextext": test_flex.document(phrase=test_flex.item("txt", "Wa, o.", "qaa") + "<words/>"),
    "a.eaf": test_elan.GLOSSED,
    "b.eaf": test_elan.eaf(test_elan.ANA, test_elan.BEN),
    "a.txt": test_toolbox.text(),
    "a.xml": test_tei.tei(
        '<p>O <hi>wa. Ku</hi>ri<note>a <g>b</g></note> su<lb break="no"/>lo</p><p><s part="F">'
        '<w pos="n" msd="A=b">du<w norm="de"/><w norm="le"/></w> <pc part="F">.</pc></s></p>'
    ),
    "a.vrt": test_vertical.CORPUS,
}
LEXICONS = {
    "a.lift": f"<lift>{test_flex.entry('kuri', 'Noun')}{test_flex.entry('ma', 'Verb')}</lift>",
    "a.db": "\\_sh v3.0 400 MDF\n\\lx kuri\n\\va kur\n\\ps n\n\\se o\n\\ps v\n",
}
ODD = [
    "",
    " ",
    "\n",
    "\r",
    "\t",
    "-",
    "=",
    "|",
    "\\",
    "_",
    "\u00a0",
    "\u0301",
    "\u2028",
    "\u200b",
    "9" * 30,
    ".",
]


def damaged(text, draw):
    """Whole elements, lines, values or characters are dropped, doubled, moved or replaced."""
    for _ in range(draw.randint(1, 4)):
        pattern = draw.choice(
            [
                r"(?s)<(\w+)\b[^<>]*(?<!/)>.*?</\1>",
                r".*\n",
                r'(?<==")[^"]*',
                r"(?<=>)[^<]+",
                r' \w+="[^"]*"',
                r"\S+",
                r"(?s).",
            ]
        )
        found = [
            m
            for at in (0, draw.randrange(len(text) + 1))
            for m in re.compile(pattern).finditer(text, at)
        ]
        if found:
            one, other = draw.choice(found), draw.choice(found)
            new = draw.choice(
                ["", one[0] * 2, other[0], draw.choice(ODD), one[0] + draw.choice(ODD)]
            )
            text = text[: one.start()] + new + text[one.end() :]
    return text


@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents(write, name):
    read = 0
    for seed in range(ROUNDS):
        path = write(name, damaged(DOCUMENTS[name], random.Random(seed)))
        try:
            before = words_in(path)
            result = labelled(path, ["upos", "feats", "gloss"], replace=["", "all"][seed % 2])
        except LrtagError:
            continue
        read += 1
        if registry.format_of(Source(path)).write_back:
            assert [word[1] for word in words_in(result)] == [word[1] for word in before], seed
    assert read > ROUNDS / 5


@pytest.mark.parametrize("name", LEXICONS)
def test_lexicons(write, name):
    read = 0
    for seed in range(ROUNDS):
        try:
            source = Source(write(name, damaged(LEXICONS[name], random.Random(seed))))
            read += bool(registry.read_lexicon(source))
        except LrtagError:
            continue
    assert read > ROUNDS / 5
