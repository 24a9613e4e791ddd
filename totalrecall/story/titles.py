"""Naming a task and a session: by what git or the editor recorded, else by a plan, else by what was said."""

import re
from collections import Counter

from totalrecall.language.prose import read_prose
from totalrecall.language.text import one_line, sentences, some_of
from totalrecall.language.words import specific_words
from totalrecall.memory.kinds import Commit, PullRequest, SessionTitle
from totalrecall.memory.records import Memory, Quote, Task
from totalrecall.story.turns import Turn
from totalrecall.story.wording import LONGEST_QUOTATION, is_assent, says_something

LONGEST_TITLE = 120
_WHOLE_REQUEST = 300
_PLAN_LABEL = re.compile(r"(?i)^(?:implementation )?plan: +")
_ADDRESS = re.compile(r"\S+://\S+")


def request_of(turns: list[Turn]) -> Quote | None:
    """The first prompt that asks for something; of a long one, its opening sentences."""
    asking = [turn for turn in turns if not is_assent(turn.asked) and not turn.occasion.about]
    turn = next((turn for words in (2, 1) for turn in asking if says_something(turn.asked, words)), None)
    if turn is None or turn.prompt is None:
        return None
    handed_over = [plan for plan in turn.plans if plan.title in turn.asked]
    if handed_over:
        return Quote(f"Plan: {_PLAN_LABEL.sub('', handed_over[0].title)}", turn.prompt.source)
    if len(turn.asked) <= _WHOLE_REQUEST:
        return Quote(one_line(turn.asked, _WHOLE_REQUEST), turn.prompt.source)
    opening, *rest = [sentence.text for sentence in read_prose(turn.asked)] or sentences(turn.asked)
    for sentence in rest:
        if len(opening) + len(sentence) > _WHOLE_REQUEST:
            break
        opening += f" {sentence}"
    return Quote(one_line(opening, LONGEST_QUOTATION), turn.prompt.source)


def task_title(turns: list[Turn], request: Quote | None, outcome: list[Quote], files: list[str]) -> str:
    records = [record for turn in turns for record in turn.records]
    written = [
        *(m.title for m in records if isinstance(m.details, PullRequest) and m.content.strip()),
        *(_PLAN_LABEL.sub("", plan.title) for turn in turns for plan in turn.plans[-1:]),
        *(m.title for m in records if isinstance(m.details, Commit)),
    ]
    if named := next(filter(specific_words, written), None):
        return one_line(named, LONGEST_TITLE)
    asked = request.text if request else ""
    if len(asked) <= LONGEST_TITLE and len(_subject(asked)) >= (2 if outcome and files else 1):
        return asked
    said = [*sentences(asked), *(part for quote in outcome for part in sentences(quote.text))]
    fallback = asked or (f"Changed {some_of(files, 3)}" if files else "")
    return one_line(_most_telling(said, turns) or fallback, LONGEST_TITLE)


def session_title(records: list[Memory], tasks: list[Task]) -> str:
    """The titles of its main tasks, as many as fit, after the editor's own if it has one."""
    titled = [(m.details.is_users, m.title) for m in records if isinstance(m.details, SessionTitle)]
    if titled:
        is_users, title = max(reversed(titled), key=lambda entry: entry[0])
        if is_users:
            return one_line(title, LONGEST_TITLE)
    by_weight = sorted(tasks, key=lambda task: -(len(task.files) + 2 * len(task.commits + task.pull_requests)))
    chosen: list[str] = []
    for name in ([title] if titled else []) + [task.title for task in by_weight if task.title]:
        is_news = len(specific_words(name) - specific_words(" ".join(chosen))) > 1
        if not chosen or (is_news and len("; ".join([*chosen, name])) <= LONGEST_TITLE):
            chosen.append(name)
    return one_line("; ".join(chosen), LONGEST_TITLE)


def _subject(text: str) -> set[str]:
    return specific_words(_ADDRESS.sub("", text))


def _most_telling(candidates: list[str], turns: list[Turn]) -> str:
    """The sentence with most of the words that the task keeps coming back to. An earlier one wins a near tie."""
    texts = [text for turn in turns for text in (turn.asked, *(message.text for message in turn.messages))]
    uses = Counter(word for text in texts for word in specific_words(text[:2000]))

    def worth(place: int) -> float:
        words = _subject(candidates[place][:LONGEST_TITLE])
        return float(sum(sorted((uses[word] ** 0.5 for word in words), reverse=True)[:5]) * 0.9**place)

    best = max(range(len(candidates)), key=worth, default=None)
    return candidates[best].rstrip(";:") if best is not None and worth(best) else ""
