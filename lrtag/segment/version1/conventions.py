"""Where words end inside a stretch without spaces: general rules, and a corpus's own habits."""

from dataclasses import dataclass

import regex

from lrtag.features.spelling import normal_form

GROUP_SPACE = "\0"  # holds the place of the space in a number such as 1 000; no input has it

_LETTER = r"[\p{L}\p{M}\p{N}\p{Cf}_]"
_INSIDE = r"['’‘´`·‐&\0-]|(?<=\p{N})[.,:/](?=\p{N})|\.(?=\p{Ll})"
_PIECE = regex.compile(
    r"(?:https?://|www\.)[^\s<>\"]*[\w/]"
    r"|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|\p{L}\.(?:-?\p{L}(?:-\p{L})?\.)+(?!\p{L})"
    rf"|{_LETTER}+(?:(?:{_INSIDE}){_LETTER}+)*"
    r"|\.{2,}|-{2,}|[!?]+|\X"
)
_INITIAL = regex.compile(r"\p{Lu}\.")
_MAX_PIECES = 6
_LONGEST_CLITIC = 12
_LONGEST_WORD = 200


@dataclass(frozen=True)
class Conventions:
    """The sets hold normal forms."""

    whole: frozenset[str] = frozenset()  # words that the rules would split
    proclitics: frozenset[str] = frozenset()  # such as l'
    enclitics: frozenset[str] = frozenset()  # such as -il and 's
    elision: bool = False  # any apostrophe ends a word
    split_hyphens: bool = False
    grouped_numbers: bool = False  # 1 000 is one word

    def split(self, chunk: str) -> list[str]:
        if len(chunk) > _LONGEST_WORD:
            return _PIECE.findall(chunk)
        if (chunk.isalpha() and not self.enclitics) or normal_form(chunk) in self.whole:
            return [chunk]
        pieces, words, start = _PIECE.findall(chunk), [], 0
        while start < len(pieces):
            stop = min(start + _MAX_PIECES, len(pieces))
            while stop > start and not self._is_whole("".join(pieces[start:stop])):
                stop -= 1
            words += ["".join(pieces[start:stop])] if stop > start else self._parts(pieces[start])
            start = max(stop, start + 1)
        return words

    def _is_whole(self, word: str) -> bool:
        return normal_form(word) in self.whole or bool(_INITIAL.fullmatch(word))

    def _parts(self, word: str) -> list[str]:
        normal = normal_form(word)
        if len(normal) != len(word) or word.isalnum() or normal in self.whole or "/" in word:
            return [word]
        reach = range(min(len(word) - 1, _LONGEST_CLITIC), 0, -1)
        cuts = [
            *(n for n in reach if normal[:n] in self.proclitics and normal[n - 1] == "'"),
            *(len(word) - n for n in reach if normal[-n:] in self.enclitics),
            *([normal.find("'") + 1] if self.elision else []),
        ]
        if self.split_hyphens and len(word) > 1 and "-" in word.strip("-") and "@" not in word:
            cuts.append(max(1, word.index("-")))
        if cut := next((cut for cut in cuts if 0 < cut < len(word)), 0):
            first, rest = word[:cut], word[cut:]
            if normal[cut:] in self.enclitics:
                return [*self._parts(first), rest]
            if self.split_hyphens and rest.startswith("-") and len(rest) > 1:
                return [*self._parts(first), "-", *self._parts(rest[1:])]
            return [first, *self._parts(rest)]
        return [word]
