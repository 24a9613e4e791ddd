"""Turning any text into search terms. Nothing in a query is syntax, so no query is invalid."""

import re
from dataclasses import dataclass

from totalrecall.language.commands import PURPOSE_OF_TOOL, Command
from totalrecall.language.words import STOP_WORDS, UNSPACED, WORD, humps, is_mostly_latin, normalise, pairs
from totalrecall.model.kinds import SHORT_HASH
from totalrecall.store.keywords import Phrase

MAX_TERMS = 64

COMPOUND_WEIGHT = 0.25  # its words have been counted already
LEADING_WORDS = 2
HALF_WEIGHT_WORDS = 8
LEAST_WEIGHT = 0.4

_COMPOUND = re.compile(rf"{WORD.pattern}+(?:(?:[_./\\-]{{1,2}}+|::){WORD.pattern}+)*+")
_TECHNICAL = re.compile(r"\w[/_]\w|\w\.[a-z]{1,4}\b|[a-z][A-Z]|(?:^|\s)--?[a-z]|::|\w\(")
_HASH = re.compile(r"(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}")
_ERROR = re.compile(r"^\S*(?:Error|Exception|error|fatal|panic)\S*: ")


@dataclass(frozen=True)
class Query:
    """Each term with its weight."""

    words: dict[Phrase, float]
    phrases: dict[Phrase, float]  # identifiers and paths, whose words count for more when found together

    @property
    def terms(self) -> dict[Phrase, float]:
        return self.phrases | self.words


def parse(text: str) -> Query:
    text = normalise(text)
    words: list[Phrase] = []
    compounds: list[Phrase] = []
    for compound in _COMPOUND.findall(UNSPACED.sub(" ", text)):
        pieces = WORD.findall(compound)
        parts = [part.lower() for piece in pieces for part in humps(piece)]
        words += map(_term_for, parts)
        if len(parts) > 1:
            compounds.append(Phrase(" ".join(parts)))
            compounds += (Phrase(piece.lower()) for piece in pieces if len(humps(piece)) > 1)
    for run in UNSPACED.findall(text):
        words += map(Phrase, pairs(run)) if len(run) > 1 else [Phrase(run, prefix=True)]
        if 2 < len(run) <= 12:
            compounds.append(Phrase(" ".join(pairs(run))))
    meaningful = list(dict.fromkeys([word for word in words if word.text not in STOP_WORDS] or words))
    weights = {word: _weight_at(place) for place, word in enumerate(meaningful[:MAX_TERMS])}
    return Query(weights, dict.fromkeys(compounds[: MAX_TERMS // 4], COMPOUND_WEIGHT))


def _term_for(word: str) -> Phrase:
    if is_a_hash(word):
        return Phrase(word[:SHORT_HASH], prefix=True)
    # The index stems English alone. Languages in other alphabets mostly inflect a word's last two letters.
    return (
        Phrase(word) if len(word) < 5 or is_mostly_latin(word) else Phrase(word[: max(len(word) - 2, 4)], prefix=True)
    )


def is_a_hash(text: str) -> bool:
    """Return whether a word may be a commit's hash.

    Git prints a commit's at many lengths, so it is looked for by its start.
    """
    return bool(_HASH.fullmatch(text))


def _weight_at(place: int) -> float:
    """Return the weight of a word by its position. A long query opens with its point, and goes on with detail."""
    return float(max(0.5 ** (max(place - LEADING_WORDS, 0) / HALF_WEIGHT_WORDS), LEAST_WEIGHT))


def is_about_tools(text: str) -> bool:
    """Return whether it is a command, a path, an identifier or an error, as against a question that mentions one."""
    words = WORD.findall(text.lower())
    is_a_sentence = text.rstrip().endswith("?") or 4 * sum(word in STOP_WORDS for word in words) > len(words) > 3
    command = Command.parse(text)
    # A script may be called `tests` or `build`, but a query that begins so is ordinary talk.
    names_a_runner = command.is_check and bool(command.program in PURPOSE_OF_TOOL or command.tasks)
    return bool(_ERROR.search(text)) or (not is_a_sentence and bool(names_a_runner or _TECHNICAL.search(text)))
