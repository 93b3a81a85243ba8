"""The known stems, and the ways in which each may be spelt inside a word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log

from lrtag.data.fields import UNKNOWN_GLOSS
from lrtag.model.glosses.analyses import Entry, Morph

_LONGEST_CHANGE = 3  # letters, counting the mark of an edge
_RAREST_CHANGE = 0.004
_LISTED = 0.5  # a lexicon's stem counts as so many words
_START, _END = "\2", "\3"


def _shared(first: str, second: str) -> int:
    """How many letters both begin with."""
    return [*map(str.__eq__, first, second), False].index(False)


def _change(form: str, piece: str) -> tuple[str, str]:
    """The letters that differ, with the mark of the edge if they touch one."""
    start = _shared(form, piece)
    end = _shared(form[start:][::-1], piece[start:][::-1])
    if start + end == len(form) and start:  # an insertion needs a letter to hold on to
        start -= 1
    before, after = _START * (not start), _END * (not end)
    old, new = (before + text[start : len(text) - end] + after for text in (form, piece))
    return old, new


def _stretches(form: str) -> Iterator[tuple[str, str, str]]:
    """Each short stretch of a form, between what comes before and after it."""
    text = _START + form + _END
    for start in range(len(text) - 1):
        for stop in range(start + 1, min(start + _LONGEST_CHANGE, len(text)) + 1):
            if start != 1 and stop != len(text) - 1:
                yield text[:start], text[start:stop], text[stop:]


def _spellings(entry: Entry) -> Iterator[tuple[Morph, str]]:
    """The stem with its letters. Any that link it to a suffix may link it to others as well."""
    (prefixes, stem, suffixes), pieces = entry.analysis, entry.pieces
    yield stem, (own := pieces[len(prefixes)])
    if suffixes:
        link, form, _ = pieces[len(prefixes) + 1].partition(suffixes[0].form.lower())
        if link and form:
            yield stem, own + link


class Stems:
    def __init__(self, entries: Sequence[Entry], listed: Mapping[Morph, float]) -> None:
        words = [entry for entry in entries if UNKNOWN_GLOSS not in entry.analysis.stem.gloss]
        self.counts = Counter(entry.analysis.stem for entry in words)
        spellings = Counter(spelling for entry in words for spelling in _spellings(entry))
        weights = {stem: _LISTED * weight for stem, weight in listed.items()}
        weights |= {stem: weights.get(stem, 0) + n - 0.3 for stem, n in self.counts.items()}
        whole = sum(weights.values()) + 1
        self.chances = {stem: log(weight / whole) for stem, weight in weights.items()}
        self._new = log((list(self.counts.values()).count(1) + 1) / (len(words) + 2))

        letters = Counter("".join(stem.form.lower() + _END for stem in weights))
        total = letters.total() + len(letters) + 2
        self._letters = {letter: log((count + 1) / total) for letter, count in letters.items()}
        self._new_letter = -log(total)

        changes = self._changes([(stem.form.lower(), piece) for stem, piece in spellings])
        self.spelt = defaultdict[str, dict[Morph, float]](dict)  # by spelling, with its chance
        for stem in weights:
            form, share = stem.form.lower(), 1 / (self.counts.get(stem, 0) + 1)
            for before, old, after in _stretches(form):
                for new, chance in changes.get(old, ()):
                    self.spelt[(before + new + after)[1:-1]][stem] = chance * share
            self.spelt[form][stem] = share
        for (stem, piece), count in spellings.items():
            own = self.spelt[piece]
            own[stem] = own.get(stem, 0) + count / (self.counts[stem] + 1)

    def _changes(self, pairs: Sequence[tuple[str, str]]) -> dict[str, list[tuple[str, float]]]:
        """What a stretch of letters became in at least two stems, and how often where it could."""
        made = Counter(_change(*pair) for pair in dict.fromkeys(pairs) if pair[0] != pair[1])
        possible = Counter(old for form in dict(pairs) for _, old, _ in _stretches(form))
        changes = defaultdict[str, list[tuple[str, float]]](list)
        for (old, new), count in made.items():
            chance = count / (possible[old] + 5)
            if count > 1 and chance > _RAREST_CHANGE and not (old[0] == _START and old[-1] == _END):
                changes[old].append((new, chance))
        return changes

    def chance(self, stem: Morph) -> float:
        """A log probability. That of a new stem comes from its letters."""
        if (known := self.chances.get(stem)) is not None:
            return known
        letters, rare = self._letters, self._new_letter
        return self._new + sum([letters.get(letter, rare) for letter in stem.form.lower() + _END])
