"""A task's title as a heading. One that was taken from a prompt reads as talk, so it is trimmed or replaced."""

import posixpath
import re

from totalrecall.language.text import sentences, some_of
from totalrecall.language.words import specific_words
from totalrecall.lessons.rule_cues import without_opening
from totalrecall.model.story import Task

# Matches "can you add a retry", but not "add a retry".
_COURTESY = re.compile(
    r"(?i)(?:(?:now|then|just|please|let'?s|(?:can|could|would) (?:you|we)|(?:we|i) (?:need|want)(?: you)? to"
    r"|(?:we|you) should),? )+"
)
_AFTERTHOUGHT = re.compile(r"\? .*|\?$|, (?:and|but|so) .*\.\.\.$")
# Matches "my upload breaks", but not "the upload breaks".
_TALK = re.compile(r"(?i)\b(?:i|me|my|we|our|you|your|this)\b(?![./-]\w)|\?")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"')

_FILES = re.compile(r" \([^()]*\)$")  # which a title that names nothing is given
_PLAIN_WORD = re.compile(r"[a-z]+(?:,? |$)")
_ENOUGH_WORDS = 3  # for a sentence to stand alone


def headline_of(task: Task) -> str:
    if any(task.title == delivery.title for delivery in (*task.pull_requests, *task.commits)):
        return task.title
    is_asked = (
        task.title
        and task.request
        and (task.title.removesuffix("...") in task.request.text or task.request.text in task.title)
    )
    own = _as_an_order(task.title) if is_asked else _as_a_heading(task.title)
    if not own.endswith("...") and not (is_asked and _TALK.search(_QUOTED.sub("", own))):
        return own
    others = [commit.title for commit in task.commits if commit.title]
    names_its_subject = own[:1].isalpha() and len(specific_words(_FILES.sub("", own))) >= _ENOUGH_WORDS
    if task.files and not names_its_subject:
        others.append(f"Changes to {some_of([f'`{posixpath.basename(path)}`' for path in task.files], 2)}")
    return next(iter(others), own)


def adds_to(headline: str, text: str) -> bool:
    """Return whether a text says more than its headline does."""
    return not text.rstrip(".!;: ").casefold().endswith(headline.casefold())


def _as_an_order(request: str) -> str:
    """Turn a request into an order: "ok, can you add a retry?" becomes "Add a retry"."""
    text = without_opening(request).strip() or request
    if len(specific_words(first := sentences(text)[0])) >= _ENOUGH_WORDS:
        text = first
    if courtesy := _COURTESY.match(text):
        text = _AFTERTHOUGHT.sub("", text[courtesy.end() :])
    return _as_a_heading(text or request)


def _as_a_heading(text: str) -> str:
    if text.count("`") % 2 and text.endswith("..."):  # cut inside its code
        text = f"{text.removesuffix('...')}`..."
    text = text if text.endswith("...") else text.rstrip(".!;: ")
    return text[0].upper() + text[1:] if _PLAIN_WORD.match(text) else text
