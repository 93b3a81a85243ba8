"""SemCor's tagged files: Princeton's SGML and NLTK's XML, one or many in a stream."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from lrtag.data.sentences import FORM, LEMMA, MISC, UPOS, XPOS, Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats.conllu import BATCH_LINES, Draft, cell
from lrtag.formats.registry import Format, Reading, Start
from lrtag.formats.streams import Source
from lrtag.formats.wordnet import supersense_of_key

# From the Penn tags by rule, so the UPOS is model-labelled. The longest prefix decides.
_UPOS = {
    **dict.fromkeys(("DT", "PDT", "WDT"), "DET"),
    **dict.fromkeys(("PR", "WP", "EX", "PP"), "PRON"),
    **dict.fromkeys(("RB", "WRB"), "ADV"),
    **dict.fromkeys(("TO", "POS"), "PART"),
    **dict.fromkeys(("IN", "RP"), "ADP"),
    **dict.fromkeys(("NNP", "NP"), "PROPN"),
    **{"NN": "NOUN", "VB": "VERB", "MD": "AUX", "JJ": "ADJ", "CC": "CCONJ", "CD": "NUM"},
    **{"UH": "INTJ", "SYM": "SYM"},
}
_NAME_CLASSES = ("person", "group", "location")


def _is_semcor(start: Start) -> bool:
    return bool(start.root and re.search("<(contextfile|wf) ", start.text[:5000]))


def _read(source: Source, reading: Reading) -> Iterator[Sentences]:
    parser = _Parser(source.name)
    for chunk in source.chunks():
        parser.feed(chunk.text)
        yield from parser.finished
        parser.finished.clear()
    if parser.in_sentence:
        raise DataError("the last sentence has no </s>. Is the file cut short?", source.name)
    yield from parser.draft.batches()


class _Parser(HTMLParser):
    """The HTML parser also reads SGML's unquoted attributes, and expands no outside entities."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self.draft, self.in_sentence = Draft(file), False
        self.finished: list[Sentences] = []
        self._document, self._sentence, self._text = "", "", ""
        self._word: dict[str, str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value for name, value in attrs if value}
        if tag == "context":
            self._document = values.get("filename", "")
        elif tag == "s":
            self._sentence, self.in_sentence = values.get("snum", ""), True
        elif tag in ("wf", "punc"):
            self._word, self._text = {**values, "element": tag}, ""

    def handle_data(self, data: str) -> None:
        self._text += data if self._word else ""

    def handle_endtag(self, tag: str) -> None:
        if tag == "s":
            self.in_sentence = False
            self.finished += self.draft.batches(BATCH_LINES)
        elif tag in ("wf", "punc") and self._word and self._text.strip():
            self._add(self._word, self._text.strip(), self.getpos()[0])
        self._word = None

    def _add(self, word: dict[str, str], text: str, line: int) -> None:
        if not self.draft.words:
            name = "".join(f"{self._document}.{self._sentence}".split())
            self.draft.add(line, f"# sent_id = {name}")
        penn, misc = word.get("pos", ""), []
        upos = next((_UPOS[penn[:n]] for n in (3, 2) if penn[:n] in _UPOS), "X")
        if "lexsn" in word:
            key = f"{word.get('lemma', '')}%{word['lexsn'].partition(';')[0]}"
            if not (supersense := supersense_of_key(key)):
                raise DataError(f"{quoted(key)} is not a sense key.", self.draft.file, line)
            if word.get("pn") in _NAME_CLASSES:
                supersense = f"noun.{word['pn']}"
            misc = [f"Supersense={supersense}", f"SenseKey={key.replace('|', '')}"]
        elif word.get("cmd") == "tag":  # still to be tagged, so it may well have a supersense
            misc = ["Unknown=Supersense"]
        elif word.get("lemma") in ("be", "have", "do") or word.get("ot") == "notag":
            upos = "AUX" if upos == "VERB" else upos
        parts = [part for part in text.split("_") if part] or [text]
        for place, part in enumerate(parts):
            mwe = [f"Mwe={'I' if place else 'B'}"] * (len(parts) > 1)
            lemma = word.get("lemma", "") if len(parts) == 1 and "pn" not in word else ""
            tag = "PUNCT" if word["element"] == "punc" else upos
            cells = {FORM: part, LEMMA: lemma, UPOS: tag, XPOS: penn, MISC: "|".join(misc + mwe)}
            self.draft.add_word(line, "\t".join(cell(cells.get(n, "")) for n in range(FORM, 10)))


FORMAT = Format("semcor", "SemCor", signature=_is_semcor, read=_read)
