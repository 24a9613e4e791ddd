"""Whether a typed sentence states a standing rule, and how strong the evidence is.

Few prompts do, and "always" or "never" says little. Those that do ask for it to be kept, say that it is to last, or
tell what ought to be for a whole class of situations without pointing at the work in hand.
"""

import re
from dataclasses import dataclass

from totalrecall.language.prefilters import Prefiltered

_OPENING = re.compile(
    r"(?i)(?:(?:(?:no+|yes|yeah|again|well|wait|note|important)(?=[,.!:])|nope|ok|okay|oh|and|but|also|so|please|btw"
    r"|by the way|fyi|actually)\b[,.:!\s-]*)*"
)
_NEXT_CLAUSE = re.compile(r"(?i),? (?:and|but) |[,;] | [-–—]+ ")
_NEXT_THOUGHT = re.compile(r"(?i), (?:and|but) |; | [-–—]+ ")

_NOTES = r"(?:\b(?:claude|agents|gemini|skill)\.md\b|\bcopilot-instructions\.md\b|\.cursorrules\b|\byour memory\b)"
# Matches "add it to CLAUDE.md", but not "add it to README.md".
_KEPT_IN = Prefiltered(
    rf"(?i){_NOTES}|\b(?:create an?|(?:to|in|update) (?:an?|the|our|your)) (?:[\w-]+ ){{0,2}}skill\b"
)
# Matches "put it in the notes", but not "read the notes".
_WRITES = re.compile(r"(?i)\b(?:add|put|write|save|note|update|create|mention)\b")
_SAYING = r"(?:that|makes? sure|mentions?|says?|saying|suggests?|you)\b[,:]? "
# Matches "saying we use pnpm", but not "with the new steps".
_WHAT_IT_SAYS = re.compile(
    rf"(?i)(?:^`?(?::| to(?! (?:make|reflect|match|include)\b)) |\b(?!you)(?={_SAYING}))(?:{_SAYING})*"
)
# Matches "add that we use pnpm to AGENTS.md", but not "add a section to AGENTS.md".
_SAID_FIRST = Prefiltered(
    rf"(?i)\b(?:add|put|write|note) (?:a \w+ )?that (?P<rule>.+) (?:to|in|into) (?:\w+ )?\W?{_NOTES}"
)
# Matches "remember that", but not "I remember that".
_KEEP_THAT = Prefiltered(
    rf"(?i)\b(?:add|put|write|save|note) (?:this|that|it)(?: rule| down)? (?:to|in|into) (?:\w+ )?\W?{_NOTES}"
    rf"|\bupdate (?:\w+ )?\W?{_NOTES}\W? (?:with th(?:is|at)|accordingly)\W*$"
    r"|(?<!\bi )(?<!n't )\bremember (?:this|that|it)(?: for [\w ]+)?\W*$"
)
# Matches "remember: we use pnpm", but not "remember to push".
_REMEMBER = re.compile(
    r"(?i)remember(?: that|[:,]| to(?= always| never)|(?= we ))\s*(?! ?(?:i|you) (?:told|said|asked))"
)
# Matches "keep in mind that CI is slow", but not "keep it in mind".
_MIND = re.compile(r"(?i)(?:keep|bear) in mind(?: that|[:,]) ")
# Matches "from now on, use tabs", but not "in the future we may use tabs".
_LASTING = Prefiltered(
    r"(?i)\bfrom now on\b|\bgoing forward\b|^in (?:the )?future,? (?!we|i\b|it\b|th)|^(?:\w+ )?(?:rule|convention): "
)

# After "always" or "never", these tell of what happens, not of what to do.
_HAPPENS = r"(?:mind|seen|had|been|the|an?|get|got|see|have|need|want|know|\w+[^s]s|\w{2,}[^e]ed|\w{3,}ing)\b"
_A_KIND = r"(?!(?:the|an?|it|its|them|their|that|my|your|our|any|option|to|for|about|in|on)\b)\S"
_PLURAL = r"(?:\w+ )?\w+[^s]s\b"
# Matches "never log tokens", but not "log no tokens here".
_PLAINLY = re.compile(
    rf"(?i)^(?:make sure (?:to |you |we )|we |you )?(?:always|never|(?:don'?t|do not) ever) (?!{_HAPPENS})[a-z]"
    rf"|^we (?:only|don'?t|do not) (?!{_HAPPENS})[a-z]+ \S"
    rf"|^(?:we|i) (?:prefer|don'?t like) {_A_KIND}|^we use {_A_KIND}|^use \S+(?: here\b|(?: \S+){{0,3}}, not \S)"
    rf"|^(?:don'?t|do not) (?:use|(?!make|edit|change|modify|touch)\w+(?= {_PLURAL})) {_A_KIND}"
    rf"|^(?:stop \w+ing|avoid) {_A_KIND}|^(?:don'?t|do not) .* by hand\W*$"
    r"|\b(?:must|should) never\b|\b(?:must|(?:we|you) should) always\b|^i (?:always|never) want\b"
    rf"|^(?:all|every) (?:\w+ ){{1,3}}(?:must|needs?)\b|^{_A_KIND}\w* {_PLURAL} must "
    r"|^(?:in|for) (?:this|our) (?:repo|repository|project|codebase),? we\b"
)
# Matches "whenever you add a route, document it", but not "document the route".
_FOR_A_CLASS = Prefiltered(
    r"(?i)\b(?:should|make sure|use)\b.*\b(?:everywhere|wherever)\b"
    r"|^(?:whenever|every time) (?:you|we) (?:add|change|create|write|edit|touch|commit|make)\b"
    r"|^(?:when|before|after) (?:\w+ing|you|we)\b[^,]*,? (?:always|never|make sure|we (?:should|want to))\b"
    r"|^next time,? \w|\bunless i (?:ask|say|tell|explicitly)|\bwithout asking\b"
    r"|\b(?:any|every) (?:\w+ ){1,3}you (?:notice|see|write|touch)\b"
    r"|^(?:our|the) (?:\w+ )?(?:convention|policy|directive|principle) is\b"
)
# Matches "when a job fails", but not "jobs fail".
_SETS_THE_SCENE = re.compile(r"(?i)(?:we|if|when|while|for|in|on)\b")
# Matches "never do this", but not "never force-push in this repo".
_POINTS = Prefiltered(r"(?i)\b(?:this|these|those)\b(?! (?:repo|project|codebase))|\b(?:there|above|below)\W*$")
# Matches "maybe use tabs", but not "use tabs".
_DOUBTS = Prefiltered(r"(?i)\b(?:might|maybe|perhaps|probably|i think|i guess|not sure|wonder\w*|says|said)\b")
# Matches "no tests for now", but not "no tests in this repo".
_PASSING = Prefiltered(
    r"(?i)\b(?:yet|for now|right now|this time|today|temporar\w+|(?:for|in) this (?!repo|proj|code))\b"
)
_SHORT = 25  # words; a longer sentence collects cues by chance


@dataclass(frozen=True)
class Rule:
    text: str  # without the request around it
    is_explicit: bool = False  # its speaker asked for it to be kept, or said that it is to last


def without_opening(clause: str) -> str:
    opening = _OPENING.match(clause)
    return clause[opening.end() if opening else 0 :]


def rule_in(sentence: str, before: str) -> Rule | None:
    """Return the rule that a sentence states.

    `before` is what was typed just before it, which "remember that" refers to.
    """
    is_sure = not _DOUBTS.search(sentence)
    if asked := _KEEP_THAT.search(sentence):
        gaps = [gap.start() for gap in _NEXT_CLAUSE.finditer(sentence, 0, asked.start())]
        text = without_opening(sentence[: gaps[-1]] if gaps else "") or before
        return Rule(text, is_sure and not _POINTS.search(text) and (_prescribes(text) or bool(_stated(text))))
    if text := _to_be_kept(sentence):
        return Rule(text, is_sure and bool(_WRITES.search(sentence.replace(text, ""))) and _prescribes(text))
    if sentence.rstrip("!").endswith(("?", ":")) or _PASSING.search(sentence):
        return None
    return _stated(without_opening(sentence))


def _to_be_kept(sentence: str) -> str:
    """Return what a file of instructions is to say, or is believed to."""
    if said := _SAID_FIRST.search(sentence):
        return said["rule"]
    if not (file := _KEPT_IN.search(sentence)) or not (says := _WHAT_IT_SAYS.search(sentence[file.end() :])):
        return ""
    text = sentence[file.end() + says.end() :].rstrip("?")
    return text if _prescribes(text) or says[0].endswith(": ") else ""


def _prescribes(text: str) -> bool:
    """Return whether a text prescribes. One that describes is a request for documentation."""
    return bool(
        re.search(r"(?i)\b(?:should|must|only|always|never|don'?t|not|when|whenever|before|after|we use)\b", text)
    )


def _stated(sentence: str) -> Rule | None:
    """Return the rule that a sentence states outright.

    A rule often follows a request, as in "fix it, and never log tokens".
    """
    thoughts = [sentence, *(without_opening(sentence[gap.end() :]) for gap in _NEXT_THOUGHT.finditer(sentence))]
    for thought in reversed(thoughts):
        if asked := _REMEMBER.match(thought):
            text = thought[asked.end() :]
            return None if _DOUBTS.search(text) else Rule(text, not _POINTS.search(text))
        if _LASTING.search(thought) and not _DOUBTS.search(thought):
            return Rule(thought, not _POINTS.search(thought))
    for thought in thoughts:
        text = _without_aside(thought)
        if _DOUBTS.search(text) or _POINTS.search(text) or len(text.split()) > _SHORT:
            continue
        if minded := _MIND.match(text):
            return Rule(text[minded.end() :])
        if _PLAINLY.search(text) or _FOR_A_CLASS.search(text):
            return Rule(text)
        first, _, rest = text.partition(", ")
        if len(thoughts) == 1 and _PLAINLY.match(rest := without_opening(rest)):
            return Rule(text if _SETS_THE_SCENE.match(first) else rest)
    return None


def _without_aside(thought: str) -> str:
    """Remove an aside from a rule.

    What follows "but" or a dash belongs to the rule, unless it turns to the work in hand.
    """
    for gap in _NEXT_THOUGHT.finditer(thought):
        rest = thought[gap.end() :]
        if _DOUBTS.search(rest) or _POINTS.search(rest) or _FOR_A_CLASS.search(rest):
            return thought[: gap.start()]
    return thought
