"""How text becomes words. The index and the queries must agree on this, so both use it."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

# Scripts written without spaces, and Korean, whose particles attach to the word.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]+"
)
# `\w` leaves out the combining marks of Arabic, Hebrew and the Indic scripts.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff])+")
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|[A-Z][a-z]{2})")
_LANGUAGE_NAME = re.compile(r"\b([cCfF])(\+\+|#)")
# Letters that Unicode does not take apart into a base letter and an accent.
_PLAIN_LETTERS = dict(zip("łŁđĐøØıёЁ", "lLdDoOiеЕ", strict=True)) | {"ß": "ss", "’": "'", "\ufe0f": " "}
_UNPLAIN = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_NEGATION = re.compile(r"\b(?:no|never|cannot|dont|\w{2,6}n't)\b", re.IGNORECASE)
_BEFORE_UNIT = re.compile(r"(\d)(?=(?:m?s|sec|min|[hd]|[kKmMgG][bB])\b)")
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

_CHANGE_OF_MIND = re.compile(
    r"supersed|\bamend(?:ment|ed|ing)\b|\b(?:changed?|changing) (?:of plans?|(?:my|our) minds?)|\bon second thought"
    r"|\bno longer (?:holds|applies|stands|valid|true)|\bscra(?:p|tch) that\b|^(?:correction|update):"
    r"|\b(?:revis|revers|overrid|overturn|replac|revisit|chang|updat|retir|walk)\w* (?:back )?(?:to |of )?"
    r"(?:the|our|that|my|last \w+'s) (?:(?:earlier|previous|old|original|\w+) )?(?:decision|rule|policy|agreement)\b",
    re.MULTILINE,
)
_CHANGE_CUES = (  # far quicker to look for
    *("supersed", "amend", "of plan", " mind", "second thought", "no longer", "scra", "correction:", "update:"),
    *("decision", "rule", "policy", "agreement"),
)


def without_reason(sentence: str) -> str:
    """A sentence such as "Postgres, because Redis is being retired" claims nothing of Redis."""
    return _REASON.split(sentence, maxsplit=1)[0]


def announces_change(text: str) -> bool:
    """Whether the text says that something decided earlier no longer holds."""
    text = text[:8000].lower()
    return any(cue in text for cue in _CHANGE_CUES) and bool(_CHANGE_OF_MIND.search(text))


def normalise(text: str) -> str:
    if not text.isascii():
        text = _UNPLAIN.sub(lambda letter: _PLAIN_LETTERS[letter[0]], unicodedata.normalize("NFKC", text))
    if "#" not in text and "++" not in text:
        return text
    return _LANGUAGE_NAME.sub(lambda name: name[1] + ("sharp " if name[2] == "#" else "plusplus "), text)


def humps(word: str) -> list[str]:
    """`parseHTTPResponse` gives parse, HTTP, Response."""
    return _HUMP.split(word)


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def indexable(text: str) -> str:
    """Text for FTS5, which splits at spaces and punctuation only."""
    text = normalise(text)
    if not text.isascii():
        # With the last character on its own, every character starts a token.
        text = UNSPACED.sub(lambda run: f" {' '.join(pairs(run[0]))} {run[0][-1]} ", text)
    if not _HAS_HUMP.search(text):
        return text
    mixed = " ".join([run for run in text.split() if not run.islower() and _HAS_HUMP.search(run)])
    words = (_ASCII_WORD if mixed.isascii() else WORD).findall(mixed)
    parts = (humps(word) for word in words if not word.islower() and len(word) < 60)
    return " ".join([text, *(" ".join(split) for split in parts if len(split) > 1)])


def claim(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order, with every negation as `not`."""
    text = _BEFORE_UNIT.sub(r"\1 ", _NEGATION.sub(" not ", indexable(text)))
    words = (_ASCII_WORD if text.isascii() else WORD).findall(text.casefold())
    return [_stem(word) for word in words if word == "not" or word not in STOP_WORDS]


@lru_cache(16_384)
def _stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one. Making one costs little.
    return _NUMBERS.get(word) or str(snowballstemmer.stemmer("english").stemWord(word))


def content_words(text: str) -> set[str]:
    """For comparing what two short texts are about."""
    return set(claim(text)) - {"not"}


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
    """Those that say what a text is about."""
    return content_words(text) - _CHORE_WORDS
