"""How text becomes words. The index and the queries must agree on this, so both use it."""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

import snowballstemmer

from totalrecall.language.prefilters import Prefilter, Prefiltered
from totalrecall.language.text import unusual_in

# Scripts written without spaces, and Korean, whose particles attach to the word.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]+"
)
# `\w` leaves out the combining marks of Arabic, Hebrew and the Indic scripts.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff])+")
_PUNCTUATION_AS_SPACES = re.sub(rb"[^A-Za-z0-9\x80-\xff]", b" ", bytes(range(256)))
_FEW_SIGNS = 20
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HAS_HUMP = Prefilter(r"[a-z0-9][A-Z]|[A-Z][A-Z][a-z][a-z]", is_ascii=True)
_LANGUAGE_NAME = Prefiltered(r"\b([cCfF])(\+\+|#)")
# Letters that Unicode does not take apart into a base letter and an accent.
_PLAIN_LETTERS = dict(zip("łŁđĐøØıёЁ", "lLdDoOiеЕ", strict=True)) | {"ß": "ss", "’": "'", "\ufe0f": " "}
_NEGATION = Prefiltered(r"(?i)\b(?:no|never|cannot|dont|\w{2,6}n't)\b")
_WITH_UNIT = Prefiltered(r"(\d)((?:m?s|sec|min|[hd]|[kKmMgG][bB])\b)")
_REASON = re.compile(r"(?i)(?<=\w)(?:,? because|, (?:since|as)| so that| now that) ")
_NUMBER_NAMES = "two three four five six seven eight nine ten"
_NUMBERS = {name: str(number) for number, name in enumerate(_NUMBER_NAMES.split(), 2)}

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could
d did do does doing done each for from had has have having he her here hers him his how i if in into is
it its just ll m me more most my no nor not now of off on once only or other our ours out over own please
re s same she should so some such t than that the their theirs them then there these they this those
through to too under until up us ve very was we were what when where which while who whom why will with
would you your yours don doesn didn isn aren wasn won let
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_CHANGE_OF_MIND = Prefiltered(
    r"(?m)supersed|\bamend(?:ment|ed|ing)\b|\b(?:changed?|changing) (?:of plans?|(?:my|our) minds?)|\bon second thought"
    r"|\bno longer (?:holds|applies|stands|valid|true)|\bscra(?:p|tch) that\b|^(?:correction|update):"
    r"|\b(?:revis|revers|overrid|overturn|replac|revisit|chang|updat|retir|walk)\w* (?:back )?(?:to |of )?"
    r"(?:the|our|that|my|last \w+'s) (?:(?:earlier|previous|old|original|\w+) )?(?:decision|rule|policy|agreement)\b"
)


def without_reason(sentence: str) -> str:
    """Return a sentence without its reason.

    A sentence such as "Postgres, because Redis is being retired" claims nothing of Redis.
    """
    return _REASON.split(sentence, maxsplit=1)[0]


def announces_change(text: str) -> bool:
    """Return whether the text says that something decided earlier no longer holds."""
    return bool(_CHANGE_OF_MIND.search(text[:8000].lower()))


def normalise(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for letter in _PLAIN_LETTERS.keys() & set(unusual_in(text)):
            text = text.replace(letter, _PLAIN_LETTERS[letter])
    if "#" not in text and "++" not in text:
        return text
    return _LANGUAGE_NAME.sub(lambda name: name[1] + ("sharp " if name[2] == "#" else "plusplus "), text)


def is_mostly_latin(text: str) -> bool:
    """Return whether nearly all of a text's letters are those that English is written in, with or without accents."""
    letters = [] if text.isascii() else [letter for letter in text[:2000] if letter.isalpha()]
    return 4 * sum(letter > "\u024f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters) <= len(letters)


def humps(word: str) -> list[str]:
    """Split an identifier at its capitals. `parseHTTPResponse` gives parse, HTTP, Response."""
    return _HUMP.split(word)


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def indexable(text: str) -> str:
    """Return text for FTS5, which splits at spaces and punctuation only."""
    text = normalise(text)
    if not text.isascii() and UNSPACED.search(unusual_in(text)):
        # With the last character on its own, every character starts a token.
        text = UNSPACED.sub(lambda run: f" {' '.join(pairs(run[0]))} {run[0][-1]} ", text)
    if not _HAS_HUMP.may_match(text):
        return text
    return " ".join([text, *filter(None, map(_taken_apart, filterfalse(bytes.islower, _words_in(text))))])


@lru_cache(4096)
def _taken_apart(encoded: bytes) -> str:
    """Return an identifier's parts, or an empty string if it has none."""
    parts = humps(word) if len(word := encoded.decode()) < 60 else []
    return " ".join(parts) if len(parts) > 1 else ""


def _words_in(text: str) -> list[bytes]:
    """Return the words of a text in UTF-8, faster than `WORD.findall`."""
    if not text.isascii():
        if len(signs := set(WORD.sub("", unusual_in(text)))) > _FEW_SIGNS:
            return list(map(str.encode, WORD.findall(text)))
        for sign in signs:
            text = text.replace(sign, " ")
    return text.encode().translate(_PUNCTUATION_AS_SPACES).split()


def claim(text: str) -> list[str]:
    """Return the stems of the words that carry meaning, in order, with every negation as `not`."""
    return list(filter(None, map(_stem, _comparable_words(text))))


def _comparable_words(text: str) -> list[bytes]:
    return _words_in(_WITH_UNIT.sub(r"\1 \2", _NEGATION.sub(" not ", indexable(text))).casefold())


@lru_cache(16_384)
def _stem(encoded: bytes) -> str:
    """Return a word's stem, or an empty string for a word that carries no meaning."""
    if (word := encoded.decode()) in STOP_WORDS and word != "not":
        return ""
    # A stemmer holds state, so threads cannot share one. Making one costs little.
    return _NUMBERS.get(word) or str(snowballstemmer.stemmer("english").stemWord(word))


def content_words(text: str) -> set[str]:
    """Return the stems that carry meaning, for comparing what two short texts are about."""
    return set(_stems_in(text))


@lru_cache(128)  # telling a session's story comes back to each prompt and reply
def _stems_in(text: str) -> set[str]:
    return set(map(_stem, _comparable_words(text))) - {"", "not"}


# What is said in any coding session, whatever it is about.
_CHORE_WORDS = content_words(
    """add again ahead anything approach ask back bad best better bit branch break broken bug build call change check
    clean clear code comment commit conflict continue correct create debug delete diff different directory doc
    document documentation double else error everything explain fail failure far file find fine finish first fix
    folder format function get give go good great help idea implement improve install instead issue keep know last
    left let like lint list little look main make mean merge message method minute need new next nice nothing ok okay
    one open option output pass plan please point pr previous problem project pull push put read readme rebase
    refactor remove rename repo repository request result retry revert review right run running say second see ship
    short shorter show simplify something start step still stop sure summarize take tell test thank thing think time
    today try type typo understand undo unused update use used using variable wait want warning way well work write
    wrong yes yet"""
)


def specific_words(text: str) -> set[str]:
    """Return the words that say what a text is about."""
    return _stems_in(text) - _CHORE_WORDS
