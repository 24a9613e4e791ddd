"""How much a sentence sounds like a standing rule.

People word rules in too many ways for templates. What they share is a few cues: that it is meant to last,
that it covers a whole kind of thing, that it says what ought to be. A request or a bug report has other cues.
"""

import re

THRESHOLD = 3

_NOT = r"(?:don'?t|do not)"
_STARTS = r"(?:^|[,;:] (?:and |but |so )?| and | [-–—]+ )"
_POINTS = r"(?:the|this|that|these|those|it|them|a|an|my|your)\b"
# After "always" or "never", these tell of what happens, not of what to do.
_HAPPENS = (
    r"(?:mind|seen|had|heard|been|the|a|an|get|got|see|have|seem|end|hit|knew|said|meant|thought|did|saw|forget|good"
    r"|wonder|need|fail|work|null|true|false|empty|ran|came|went|\w+[^s]s|\w{2,}[^e]ed|\w{3,}ing)\b"
)
_HABIT = (
    r"(?:use|prefer|avoid|keep|write|name|put|store|stick|follow|run|commit|push|merge|squash|rebase|deploy|log|mock"
    r"|allow|support|target|pin|indent|format|wrap|call|import|prefix|say|do|test|treat|ship|require|spell|return)"
)
_HELPING = (
    r"(?:are|were|can|could|should|will|would|may|must|want|do|don|dont|just|also|still|already|now|never|found)\b"
)
_PLACE = r"(?:repo|repository|project|code ?base|team|monorepo|app|solution|company|shop)s?"

_LONG = 20  # words; a rule is short, and a long sentence collects cues by chance

_WORTH = {
    4: (
        # It is meant to last.
        r"\bfrom (?:now|here) on|\b(?:going|moving) forward|\b(?:in|for) (?:the )?future\b(?! \w+s\b)|henceforth",
        rf"{_STARTS}(?:remember|keep in mind|bear in mind)(?: that|[:,]| we) (?!(?:i|you) (?:told|said|asked))",
        r"\b(?:house|general|hard|golden|standing|ground|as a|by) (?:rule|convention|policy|style|thing)\b",
        r"^(?:\w+ ){0,2}(?:rule(?: of thumb)?|convention|policy|preference|style)s?(?: here| for [^,]+)?(?::| is\b)",
        # It says what to do, every time.
        rf"(?:{_STARTS}|\b(?:we|you|sure to|you to|remember to|please|pls) )"
        rf"(?:always|never|only ever|{_NOT} ever),? (?!{_HAPPENS})[a-z]",
    ),
    3: (
        r"\b(?:a habit|the convention|standard practice|keep it that way|goes for (?:every|all|any)|no exceptions)\b",
        r"\b(?:next time (?:too|and)|for next time|(?:every|future|later|all) sessions?|for good|at all times)\b",
        r"\b(?:(?:second|third|last) time (?:now|i)|how many times|i keep (?:telling|saying|having to)|as always)\b",
        r", (?:always|ever|every time|in general)\W*$|\banything you write\b",
        r"\b(?:must|should|shall|may) (?:always|never|only)\b|\bunder no circumstances\b",
        r"\b(?:whenever|(?:every|each|any) ?time) (?:you|we) (?!click|save|open|get|try|load)",
        r"\b(?:is|are) (?:banned|forbidden|off[- ]limits|frozen|mandatory|a no-go|non-negotiable)\b|\bno place in\b",
        r"^(?:nobody|no one) (?!has|was|is|knows)\w+s\b|^nothing (?:goes|gets|ships)\b|(?:n't|not"
        r"|never) (?:allowed|acceptable) (?:here|in)\b",
        r"\b(?:is|are) never (?:ok|okay|acceptable|allowed)\b|\b(?:not|aren'?t|never) going back\b",
        # It is how this team, or this person, does things.
        rf"\bwe (?:only|{_NOT}) (?:do|(?!{_HAPPENS}|{_HELPING}|know|even|really)[a-z]+) (?!{_POINTS})",
        r"\b(?:how we do (?:it|things)|what we use|stick to that|(?:applies|true) (?:to|for) (?:every|all|any))\b",
        r"\b(?:permanently|now and (?:later|in)|you keep \w+ing|my preference is|any of my repos|all my code)\b",
        r"\bwe(?:'re| are) an? \S+ shop\b",
        r"\bi(?:'?d| would) rather you\b|\bnot a fan of\b|\bwithout asking\b|\bunless i (?:ask|say|tell)",
        r"\bi (?:always|never) want\b|^(?:always )?ask (?:me )?(?:first|before)\b",
    ),
    2: (
        r"\bby hand\b|\bi(?:'?d| would) rather (?:have|see)\b|\bby default\b|\bin general\b|\bevery time\W*$",
        r"^(?:when|before|after|if) you (?:touch|add|change|write|create|commit|edit|finish|push|fix)\b",
        r"\b(?:before|when) (?:you )?(?:committing|pushing|merging|adding|writing)\b",
        rf"{_STARTS}(?:(?:stop|quit) (?!{_POINTS})\w+ing|avoid|prefer|stick (?:to|with)|only use|use only) ",
        rf"^{_NOT} (?:use|hard-?code|log|mock|store|swallow) (?!{_POINTS})|^no (?!need|idea|problem).+ anywhere\b",
        r"\b(?:belongs? (?:in|to|under)|go(?:es)? (?:in|under|through)|lives? (?:in|under|next)|stays?|come from)\b",
        r"\b(?:is|are) (?:always|never)\b(?! (?:off|null|empty|wrong|true|false|called|shown|set)\b)",
        rf"\bwe (?:all )?{_HABIT}\b(?! (?:a|an|it|this|that)\b)|^we (?!{_HAPPENS}|{_HELPING})[a-z]+ (?!{_POINTS})",
        r"\b(?:don'?t|never) get \w+(?: \w+)?ed\b|\bgets? rejected\b|^no \w+ (?:in|on|and no) (?!the\b|this\b)",
        rf"\bi (?:\w+ly )?(?:prefer|like|hate|dislike|can'?t stand) (?!{_POINTS}|how)",
        r"^\D\S*(?: \S+){0,8}(?:,| and) (?:not|never) (?!sure|just|yet|the\b|a\b)|^\w+ not \w+s\b",
        r"^(?!the\b)\S+(?: \S+){0,4} must\b",
        # It covers a whole kind of thing.
        rf"\b(?:in|for|on|across|throughout) (?:this|our|the whole|all my|my) {_PLACE}\b|\baround here\b",
        rf"^(?:all|every|each|any|anything|new) (?!{_POINTS}|of |time|tests (?:should )?pass)",
        rf"\b(?:for|in|on|of) (?:all|every|any|each) (?!{_POINTS}|of )",
    ),
    1: (
        rf"{_STARTS}(?:{_NOT}|no|only|stop|avoid|prefer) (?!{_POINTS}|need|idea|problem|worries|longer)\S",
        rf"^(?:use|keep|write|put) (?!{_POINTS})",
        r"\b(?:should|ha(?:s|ve) to|needs?|only for)\b|\bonly\W*$",
        r"\b(?:manually|directly|throughout)\b",
        r"\b(?:instead of|rather than|over) (?!the\b|a\b|an\b)",
        r"(?<!from )\bhere\b(?!'s| is| are)|\b(?:everywhere|anywhere|across the)\b",
        rf"^(?!{_POINTS}|i\b|we\b|there)(?:\S+ ){{0,3}}\S+[^s']s "
        r"(?:are|must|should|go|get|stay|live|belong|come|use|start|end|have to|don'?t|=) ",
        r"\bin (?:\w+ ){0,2}(?:tests|code|components|logs|commit messages|production)\b",
    ),
    # It is a task, or tells of something that happened.
    -2: (
        r"^(?:find|fix|add|rename|convert|change|update|create|remove|delete|replace|move|implement|refactor|search"
        r"|list|show|check|look|explain|build|make (?!sure|it a)|write an?|run the|let'?s|now|try|go|\w{3,}ed)\b",
        r"^(?:the|this|that|it|these|those|there|my|since|i'?ve|i'?m (?!not a fan)|i (?:just|get|see|ran|tried))\b",
        r"\b(?:but (?:it|on|now|the|i)|(?:is|are|'s) (?:broken|stuck|failing|missing)|crash\w*|doesn'?t work|fails)\b",
        r"\b(?:was|were|did|didn'?t|could|would|it'd|seems?|sometimes)\b",
    ),
}
_CUES = [(worth, re.compile(pattern)) for worth, patterns in _WORTH.items() for pattern in patterns]
_PASSING = re.compile(
    r"\b(?:yet|for now|right now|just now|at the moment|this time|this once|today|tonight|tomorrow|yesterday"
    r"|temporar\w+"
    r"|for the (?:next|demo|moment|time being)|until (?:i|we|the)|after this|this (?:week|morning|afternoon)"
    r"|(?:for|in|on) (?:this|that) (?:one|task|pr|change|commit|branch|case|file|function|test|session|run|step|script)"
    r"|might|maybe|perhaps|probably|i think|i guess|not sure|wonder\w*|used to|supposed to|says|claims|according to"
    r"|we(?:'ll| will| may| could) (?:want|need|add|have))\b"
    r"|^(?:why|what|whats|how|where|which|who|is|are|does|do (?:we|you|i)|should|would|could"
    r"|can(?! you .*\b(?:future|now on))|hmm+)\b"
)


def rule_score(sentence: str) -> int:
    """From `THRESHOLD` up, it is taken for a rule."""
    text = sentence.lower()
    if _PASSING.search(text):
        return 0
    return sum(worth for worth, cue in _CUES if cue.search(text)) - len(text.split()) // _LONG
