"""Where words and sentences end before any gold is seen.

The rules are those of Unicode's annex 29, changed where treebanks nearly all differ from it:
hyphenated words, initials, addresses and rows of dots stay whole.
"""

import numpy as np
import regex

from lrtag.data.arrays import Array, Bools
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.units import Units, after, before, latest

_NO_BREAK_SPACES = [0xA0, 0x2007, 0x2009, 0x202F]
_REPEATED = [ord(mark) for mark in ".-:፡…—|"]
# What keyboards give for a script's own sentence marks.
_TYPED_STOP = regex.compile(
    r"(?<=\p{Greek}\W{0,3});"
    r"|(?<=\p{Ethiopic} ?)(?:፡፡|::)"
    r"|(?<=[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}] ?)\|"
)
_VOWELLESS = regex.compile("[B-DF-HJ-NP-TVXZ][b-df-hj-np-tvxz]+")  # Dr, Mrs, Kft
_LONGEST_NOTE = 4  # tokens in a footnote mark such as [note 3]


def _are(units: Units, mark: str) -> Bools:
    return units.firsts == ord(mark)


def word_cuts(atoms: Units) -> Bools:
    """Per atom, whether a word ends with it."""
    flags, touches = atoms.flags, atoms.gap_lengths == 0
    alphanumeric, digits = has(flags, ch.LETTER | ch.DIGIT), has(flags, ch.DIGIT)
    joins = alphanumeric & after(alphanumeric)
    joins |= has(flags & after(flags), ch.KATAKANA | ch.SYLLABIC)
    joins |= has(flags, ch.LETTERS) & has(after(flags), ch.TSHEG)

    stops, letters = _are(atoms, "."), has(flags, ch.LETTER)
    inner = has(flags, ch.HYPHEN | ch.APOSTROPHE) & before(alphanumeric) & after(alphanumeric)
    inner |= has(flags, ch.MID_NUMBER) & before(digits) & after(digits)
    # A stop or colon before a capital more often lacks its space than stands inside a word.
    inner |= (
        has(flags, ch.MID_LETTER)
        & before(alphanumeric)
        & after(letters)
        & (has(after(flags), ch.LOWER) | ~(stops | _are(atoms, ":")))
    )
    inner &= touches & before(touches)
    joins |= inner | after(inner)

    single = letters & (atoms.lengths == 1) & ~before(touches & joins & ~stops)
    initial = single & touches & after(stops)
    in_series = initial & after(touches) & after(initial, 2)
    joins |= in_series | before(in_series) | before(in_series, 2)
    titles = has(flags, ch.UPPER) & touches & after(stops & ~(touches & after(stops)))
    places = np.flatnonzero(titles & ~single & (atoms.lengths <= 4))
    spelt = Units(atoms.text, atoms.starts[places], atoms.stops[places]).strings()
    joins[places] |= np.array([bool(_VOWELLESS.fullmatch(word)) for word in spelt], bool)
    joins |= titles & single

    exclaims = _are(atoms, "!") | _are(atoms, "?")
    joins |= exclaims & after(exclaims)
    joins |= np.isin(atoms.firsts, _REPEATED) & (atoms.firsts == after(atoms.firsts))
    joins &= touches

    groups = np.flatnonzero(digits & after(digits & (atoms.lengths == 3)))
    spaces = atoms.text.codes[atoms.stops[groups]]
    joins[groups] |= np.isin(spaces, _NO_BREAK_SPACES) & (atoms.gap_lengths[groups] == 1)
    joins[-1:] = False
    return ~joins


def inside_spaced_words(atoms: Units) -> Bools:
    """The gaps that lie inside a word if a script that needs no spaces is written with them."""
    in_word, unspaced = has(atoms.flags, ch.WORDLIKE | ch.TSHEG), has(atoms.flags, ch.UNSPACED)
    return in_word & after(in_word) & (unspaced | after(unspaced)) & (atoms.gap_lengths == 0)


def _footnotes(tokens: Units) -> Bools:
    """The tokens of marks such as [3] or ³ that are attached to what comes before them."""
    attached = before(~tokens.spaced)
    notes = attached & has(tokens.flags, ch.RAISED)
    opens, closes = attached & _are(tokens, "["), _are(tokens, "]")
    for distance in range(2, _LONGEST_NOTE) if opens.any() else ():
        found = opens & after(closes, distance)
        for inside in range(distance + 1):
            notes |= before(found, inside)
    return notes


def trailers(tokens: Units) -> Bools:
    """The tokens that may follow a sentence's final mark and still belong to the sentence."""
    attached, flags = before(~tokens.spaced), tokens.flags
    opens_word = ~tokens.spaced & ~attached  # as » does in German
    # With no spaces to go by, a quotation mark is taken as Unicode names it.
    opens_unspaced = has(flags, ch.OPENER) & ~tokens.spaced & has(after(flags), ch.UNSPACED)
    closing = (has(flags, ch.CLOSER) & ~opens_word) | (has(flags, ch.QUOTE) & attached)
    return (closing & ~opens_unspaced & ~tokens.ends_in_word) | _footnotes(tokens)


def sentence_ends(tokens: Units, own_stops: Array) -> Bools:
    """Per token, whether a sentence ends with it. `own_stops` are the keys of further marks."""
    flags, string = tokens.flags, tokens.text.string
    stops = has(flags, ch.TERMINAL) & ~tokens.ends_in_word
    if len(own_stops):
        stops |= np.isin(tokens.keys, own_stops)
    typed = np.flatnonzero(np.isin(tokens.firsts, [ord(mark) for mark in ";:፡|"]))
    stops[typed] |= np.array(
        [bool(_TYPED_STOP.match(string, start)) for start in tokens.starts[typed].tolist()], bool
    )
    trailing = trailers(tokens) & ~stops
    mark = latest(~trailing)
    needs_space = (tokens.firsts[mark] < 128) | _are(tokens, "…")[mark]
    next_word = after(np.where(has(flags, ch.OPENER) & ~tokens.spaced, after(flags), flags))
    ends = stops[mark] & (tokens.spaced | ~needs_space | has(next_word, ch.UNSPACED))
    ends &= ~after(trailing | stops | has(flags, ch.CONTINUER))
    if has(flags, ch.UPPER).any():  # text that never uses capitals gives no sign by a small letter
        ends &= ~(has(next_word, ch.LOWER) & ~has(next_word, ch.UNSPACED))
    return ends
