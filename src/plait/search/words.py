"""Turns text in any language into the terms that a search compares."""

import re
import unicodedata
from functools import lru_cache

MAX_QUERY_TERMS = 64

# Accents, and the vowel points that Hebrew and Arabic usually leave out.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\ufe00-\ufe0f]")
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean put no space around each word.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U000323af]+)"
)
_PLURAL = re.compile(r"(?<=[a-z]{2}[^su])s$")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:(?<=([^lsz]))\1?(?:ing|ed)|ing|ed|e)$")
_FILLER = """
    a about am an and any are as at be been but by can could did do does for from had has have he
    her his how i if in is it its me my of on or our s she should so t that the their them there
    they this to us was we were what when where which who why will with would you your
"""
_FILLERS = frozenset(_FILLER.split())


class _Folding(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if _OPTIONAL_MARK.match(character) or (category == "Cf" and character != "\u200b"):
            self[code] = ""
        else:
            self[code] = character if category[0] in "LMN" else " "
        return self[code]


_FOLDING = _Folding({ord("ı"): "i"})


def terms(text: str) -> list[str]:
    """Each is made of letters, marks and digits only."""
    return [term for word in _words(text) for term in _terms_of(word)]


def query_terms(query: str) -> list[str]:
    """The distinct terms that are worth looking for."""
    words = _words(query)
    telling = [word for word in words if word not in _FILLERS] or words
    distinct = dict.fromkeys(term for word in telling for term in _terms_of(word))
    return list(distinct)[:MAX_QUERY_TERMS]


def is_mostly_latin(text: str) -> bool:
    words = _words(text)
    return 2 * sum(len(word) for word in words if word.isascii()) > sum(map(len, words))


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text).casefold().translate(_FOLDING)
    if not folded.isascii():
        folded = _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFC", folded))
    return folded.split()


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if _UNSPACED.match(word):
        return (*word, *(word[start : start + 2] for start in range(len(word) - 1)))
    stem = _ENDING.sub("", _PLURAL.sub("", word))
    return (f"{stem[:-1]}i" if len(stem) > 3 and stem.endswith("y") else stem,)
