"""What a conversation comes to: its telling sentences, its topics and its code."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from totalrecall.contexts.code_refs import code_refs
from totalrecall.contexts.model import ConversationMessage, MLArtifacts
from totalrecall.language.prose import read_prose
from totalrecall.language.similarity import compare
from totalrecall.language.text import keep_ends
from totalrecall.language.words import WORD, specific_words
from totalrecall.model.records import Memory
from totalrecall.model.story import Fact
from totalrecall.search.bm25 import rarity
from totalrecall.search.indexer import Indexer
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase
from totalrecall.story.discussion import discussion_facts
from totalrecall.story.outcomes import outcome_of
from totalrecall.story.tasks import given_up_line, of_kind, quote_of, standing_decisions
from totalrecall.story.turns import TURNS_LOOKED_BACK, EarlierTurn, fact_from, turns_of
from totalrecall.story.wording import is_narration, says_something

_SENTENCES = 5
_WEIGHED = 200  # sentences, from the start and the end of a long conversation
_TOPICS = 8
_REDUNDANCY = 0.5
_LEAST = 0.4  # of the best sentence's worth
_SETTLES = re.compile(
    r"(?i)\b(?:decid\w+|decision|agreed|settled|fix(?:ed)?|solved|solution|cause|because|now|instead|must|should"
    r"|go with|switch\w*|turn(?:s|ed) out|pass(?:es|ing)?)\b"
)
_OUTCOMES = ("We decided to do it this way.", "The cause was found and the problem is fixed.")
_PLEASANTRY = re.compile(
    r"(?i)(?:hi|hello|hey|thanks|thank you|good (?:morning|afternoon)|sure|let me|have a|hope|happy to|glad)\b"
)
_GREETING = re.compile(
    r"(?i)^(?:hi|hello|hey|thanks|thank you|sure)[,:-] +(?!thanks|that helps|hope|how )(?=(?:\S+ ){4})"
)

Similarity = Callable[[str, str], float]


def extract(messages: list[ConversationMessage], store: Store, indexer: Indexer) -> MLArtifacts:
    said = [message for message in messages if message.role != "system"]
    facts = _discussed_in(said)
    decisions, given_up = standing_decisions(facts), of_kind(facts, "given up")
    undone = {fact.subject for fact in of_kind(facts, "reversal")}
    said = [message for place, message in enumerate(said) if str(place) not in undone]
    dropped = {fact.text for fact in decisions + given_up}
    written = (sentence.text for message in said for sentence in read_prose(message.content))
    sentences = list(dict.fromkeys(_without_greeting(t) for t in written if t not in dropped and not is_narration(t)))
    sentences = [
        text for text in sentences if says_something(text, 2) and not _PLEASANTRY.match(text) and len(text) < 500
    ]
    if len(sentences) > _WEIGHED:
        sentences = sentences[: _WEIGHED // 4] + sentences[-3 * _WEIGHED // 4 :]
    summary = [f"Decided: {fact.text}" for fact in decisions]
    summary += _summarise(sentences, _by_meaning(sentences, indexer) or _by_words)
    summary += [f"Given up: {given_up_line(quote_of(fact))}" for fact in given_up]
    return MLArtifacts(
        summary="\n".join(summary),
        topics=_topics(sentences, store),
        code_refs=code_refs(said),
        original_messages=messages,
    )


def _discussed_in(said: list[ConversationMessage]) -> list[Fact]:
    """Return what messages decide and give up. Each message's place stands for its id."""
    records = [Memory.unstored(place, message.role, message.content) for place, message in enumerate(said)]
    earlier: list[EarlierTurn] = []
    facts: list[Fact] = []
    for turn in turns_of(records):
        turn.did_work = True  # no tool calls are given, so any turn may have
        found = discussion_facts(turn, earlier[-TURNS_LOOKED_BACK:], standing_decisions(facts))
        outcome = [fact_from(turn.reply, "outcome", outcome_of(turn))] if turn.reply else []
        earlier.append(
            EarlierTurn([fact_from(turn.records[0], "turn", did_work=True), *found, *outcome], turn.prompt, turn.reply)
        )
        facts += found
    return facts


def _without_greeting(sentence: str) -> str:
    rest = _GREETING.sub("", sentence)
    return sentence if rest == sentence else rest[:1].upper() + rest[1:]


def _by_words(first: str, second: str) -> float:
    return compare(first, second).of_both


def _by_meaning(sentences: list[str], indexer: Indexer) -> Similarity | None:
    if not indexer.is_ready:
        return None
    import numpy

    vectors = {text: numpy.frombuffer(indexer.query_vector(text) or b"", "<f4") for text in (*sentences, *_OUTCOMES)}
    return (lambda a, b: float(vectors[a] @ vectors[b])) if all(map(len, vectors.values())) else None


def _summarise(sentences: list[str], similar: Similarity) -> list[str]:
    """Return the central sentences that settle something, in their order and without repeats."""
    worth = {}
    for text in sentences:
        centrality = sum(map(partial(similar, text), sentences)) / len(sentences)
        settles = max(map(partial(similar, text), _OUTCOMES)) / 2 + (0.25 if _SETTLES.search(text) else 0)
        worth[text] = centrality + (settles if not text.endswith(("?", ":")) else -0.1)
    floor = _LEAST * max(worth.values(), default=0)
    chosen: list[str] = []

    def gain(text: str) -> float:
        return worth[text] - _REDUNDANCY * max(map(partial(similar, text), chosen), default=0)

    while len(chosen) < _SENTENCES and (left := [t for t in sentences if t not in chosen and worth[t] >= floor]):
        chosen.append(max(left, key=gain))
    return [text for text in sentences if text in chosen]


def _topics(sentences: list[str], store: Store) -> list[str]:
    """Return the words that this conversation uses much, and the rest of the memory little."""
    spellings: dict[frozenset[str], str] = {}
    counts: Counter[str] = Counter()
    for word in (word.lower() for text in sentences for word in WORD.findall(text)):
        if len(word) > 2 and not word[0].isdigit() and (stem := frozenset(specific_words(word))):
            counts[spellings.setdefault(stem, word)] += 1
    total = store.memories.total() + 1

    def weight(word: str) -> float:
        return counts[word] * rarity(store.keywords.frequency(Phrase(word), 5000), total)

    return sorted((word for word, _ in counts.most_common(10 * _TOPICS)), key=weight, reverse=True)[:_TOPICS]


def as_markdown(ml: MLArtifacts, level: int) -> str:
    """Return the part of a context's content that a conversation gives, under headings of this level."""
    places, blocks = [], []
    for ref in ml.code_refs[:30]:
        lines = "-".join(map(str, dict.fromkeys(ref.line_range or ())))
        place = f"`{ref.file_path}`" if ref.file_path else ""
        if place and lines:
            place += f", lines {lines}"
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", ref.snippet))])
        code = f"\n\n{fence}{ref.language or ''}\n{keep_ends(ref.snippet, 1500).rstrip()}\n{fence}"
        if ref.snippet:
            blocks.append(f"{place or ref.context}{code}")
        else:
            places.append(f"- {place}")
    sections = {
        "Summary": "\n".join(f"- {line}" for line in ml.summary.splitlines()),
        "Topics": ", ".join(ml.topics),
        "Code": "\n\n".join(["\n".join(places), *blocks]),
    }
    return "\n\n".join(f"{'#' * level} {name}\n\n{text.strip()}" for name, text in sections.items() if text) + "\n"
