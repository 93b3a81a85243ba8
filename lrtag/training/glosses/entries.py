"""From the gold's `MSeg=` and `MGloss=` to analyses with a stem, laid over the word's letters."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from lrtag.data.fields import UNKNOWN_GLOSS
from lrtag.model.glosses.analyses import Analysis, Entry, paired, peeled

Glossed = tuple[str, str, str]  # a word, its segmentation or "", and its gloss

_APOSTROPHES = "'’"
_LONGEST_ALIGNED = 100
_ACCENT = 0.4  # the cost of a letter that differs only by its accent
_STEM_LOSS = 0.9  # where either could have lost a letter, the stem did and not the affix


def marks_in_words(words: Mapping[Glossed, int]) -> str:
    """The punctuation marks at the edge of a word that its segmentation usually keeps."""
    kept = Counter(dict.fromkeys(_APOSTROPHES, 1))
    for (word, segmented, _), count in words.items():
        before, _, after = peeled(word, "")
        for mark in before + after if segmented else "":
            kept[mark] += count if mark in segmented else -count
    return "".join(sorted(+kept))


def entries_of(words: Mapping[Glossed, int], letters: str) -> dict[Glossed, Entry]:
    """An entry for each glossed word. `letters` are as for `peeled`."""
    parts = {word: paired(word[1] or peeled(word[0], letters)[1], word[2]) for word in words}
    spellings, spread = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for word, (forms, glosses, _) in parts.items():
        spellings.update(dict.fromkeys(zip(forms, glosses, strict=True), words[word]))
    for morphs in {tuple(zip(map(str.lower, p[0]), p[1], strict=True)) for p in parts.values()}:
        spread.update(morphs)
    # A morph that opens a sentence is the same morph.
    usual = {(form.lower(), gloss): form for (form, gloss), _ in spellings.most_common()[::-1]}

    def likeness_to_stem(form: str, gloss: str) -> float:
        """Stems are long and occur in few words, and the glosses of affixes are in capitals."""
        is_lexical = gloss != gloss.upper() or gloss == UNKNOWN_GLOSS or gloss == gloss.lower()
        return min(len(form), 5) ** 2 * (30 if is_lexical else 1) / (spread[form, gloss] + 3)

    entries = {}
    for word, (forms, glosses, joints) in parts.items():
        keys = list(zip(map(str.lower, forms), glosses, strict=True))
        stem = max(range(len(keys)), key=lambda n: likeness_to_stem(*keys[n]))
        analysis = Analysis.of([usual[key] for key in keys], glosses, joints, stem)
        bare = peeled(word[0], letters)[1].lower()
        entries[word] = Entry(bare, analysis, pieces_of(bare, [key[0] for key in keys], stem))
    return entries


def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def pieces_of(word: str, forms: Sequence[str], stem: int) -> tuple[str, ...]:
    """The word cut into a piece for each morph, with the fewest changes of letters.

    A letter that stands between two morphs goes to the one further from the stem.
    """
    joined = "".join(forms)
    if len(forms) == 1:
        return (word,)
    if joined == word or max(len(word), len(joined)) > _LONGEST_ALIGNED:
        return tuple(forms)
    owners = [number for number, form in enumerate(forms) for _ in form]
    bases = list(map(_base, word))
    # For each beginning of the word: the cost of making it from the letters so far, and the
    # morph that each of its letters then belongs to.
    row: list[tuple[float, tuple[int, ...]]] = [(n, (0,) * n) for n in range(len(word) + 1)]
    for letter, owner, following in zip(joined, owners, [*owners[1:], owners[-1]], strict=True):
        loss, base = _STEM_LOSS if owner == stem else 1, _base(letter)
        taker = following if owner >= stem else owner
        above, row = row, [(row[0][0] + loss, ())]
        for n, own in enumerate(word):
            change = 0 if own == letter else _ACCENT if bases[n] == base else 1.1
            kept, lost, added = above[n][0] + change, above[n + 1][0] + loss, row[n][0] + 1
            if kept <= lost and kept <= added:
                row.append((kept, (*above[n][1], owner)))
            elif lost <= added:
                row.append((lost, above[n + 1][1]))
            else:
                row.append((added, (*row[n][1], taker)))
    pieces = [""] * len(forms)
    for letter, owner in zip(word, row[-1][1], strict=True):
        pieces[owner] += letter
    return tuple(pieces)
