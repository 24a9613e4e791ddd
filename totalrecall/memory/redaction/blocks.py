"""What goes whole: text between <private> tags, and private keys."""

import re
from collections.abc import Iterator

from totalrecall.memory.redaction.values import PRIVATE, REDACTED, Span, replace_spans

_PRIVATE_TAG = re.compile(
    r"<(?:(?<!`<)private>|private>(?!`)|/private>)", re.IGNORECASE
)  # in backticks it is only named
_TYPE_ARGUMENT = re.compile(r"(?:(?<=\w)|(?<=::))<Private>", re.ASCII)
_KEY_MARKER = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BLOCK = re.compile(
    # A whole block, whatever quoting or diff marks lie in it; or the base64 after a header with no end.
    rf"-----BEGIN {_KEY_MARKER}(?:(?:[^-]++|-(?!----(?:BEGIN|END) ))*+-----END {_KEY_MARKER}"
    r"|(?:(?:[\s\"',>-]|\\[nr])*+(?:[\w+/=]{16,}+|(?:Proc-Type|DEK-Info|Version):[^\n\\]*+))++)"
)


def remove_blocks(text: str) -> str:
    text = _without_private(text) if "<" in text else text
    return _KEY_BLOCK.sub(f"{REDACTED} (PRIVATE KEY)", text) if "-----BEGIN " in text else text


def private_parts(text: str) -> list[str]:
    """Return what stands between <private> tags."""
    return [_PRIVATE_TAG.sub("", text[start:end]) for start, end in _private_spans(text)] if "<" in text else []


def _without_private(text: str) -> str:
    return replace_spans(text, _private_spans(text), PRIVATE)


def _private_spans(text: str) -> Iterator[Span]:
    start, depth = 0, 0
    tags = list(_PRIVATE_TAG.finditer(text))
    for tag, following in zip(tags, [*(tag[0] for tag in tags[1:]), ""], strict=False):
        if "/" in tag[0]:
            if depth == 1:
                yield start, tag.end()
            depth = max(depth - 1, 0)
            continue
        is_closed = following == "</Private>" or ("/" in following and not depth)
        if is_closed or not _TYPE_ARGUMENT.match(text, tag.start()):  # as in PKey<Private>
            start, depth = start if depth else tag.start(), depth + 1
    if depth:  # an unclosed tag hides the rest
        yield start, len(text)
