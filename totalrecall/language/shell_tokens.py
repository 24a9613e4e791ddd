"""The tokens of a shell line, as a Pygments lexer.

Pygments' own Bash lexer is made for colouring, and loses the rest of a here-document's first line. shlex knows
neither here-documents nor substitutions, and tree-sitter-bash 0.25 crashes the process on `echo {` with an emoji.
"""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any, ClassVar

from pygments.lexer import ExtendedRegexLexer, LexerContext, include
from pygments.token import Token

from totalrecall.language.text import GAP

BARE = Token.Bare  # part of a word, outside quotes
WORDS = Token.Words  # several such parts, each with the one space that ends its word
QUOTED = Token.Quoted  # part of a word, without its quotes or backslash
SPACE = Token.Space
SEPARATOR = Token.Separator
REDIRECTION = Token.Redirection
HERE_DOCUMENT = Token.HereDocument  # its opening; its BODY follows at the end of that line
BODY = Token.Body
SUBSHELL = Token.Subshell
SUBSTITUTION = Token.Substitution
CLOSE = Token.Close  # of a subshell or a substitution
LABEL = Token.Label  # the words before it name a function or a case, and are not run

Tokens = Iterator[tuple[int, object, str]]  # position, kind, text

_PLAIN_WORD = r"[A-Za-z./-][^ \t\r\n;&|<>()'\"\\$`]*+"
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}


class _Context(LexerContext):
    def __init__(self, line: str) -> None:
        super().__init__(line, 0)
        self.open_documents: deque[tuple[str, bool]] = deque()  # the delimiter, and whether tabs are stripped


def _open_here_document(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    context.open_documents.append((re.sub(r"['\"\\]", "", match["delimiter"]), bool(match["dash"])))
    context.pos = match.end()
    yield match.start(), HERE_DOCUMENT, match[0]


def _end_line(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    context.pos = match.end()
    if not context.open_documents and context.text.startswith(GAP, match.start()):
        context.pos = context.end  # what follows the cut may be the middle of a quotation
    while context.open_documents:
        yield context.pos, BODY, _read_body(context, *context.open_documents.popleft())
    yield match.start(), SEPARATOR, "\n"


def _read_body(context: _Context, delimiter: str, strips_tabs: bool) -> str:
    indent = r"\t*+" if strips_tabs else ""
    ending = r"\r?$" if context.stack[-1] == "root" else r"\r?$|(?=\))"
    last_line = re.compile(rf"(?m)^{indent}{re.escape(delimiter)}(?:{ending})").search(context.text, context.pos)
    body = context.text[context.pos : last_line.start() if last_line else context.end]
    context.pos = last_line.end() if last_line else context.end
    if context.open_documents:
        context.pos = min(context.pos + 1, context.end)
    return re.sub(r"(?m)^\t+", "", body) if strips_tabs else body


def _ansi_quoted(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    context.pos = match.end()
    yield match.start(), QUOTED, re.sub(r"\\(.)", lambda escape: _ANSI_ESCAPES.get(escape[1], escape[0]), match[1])


def _condition(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    """Yield all between `[[` and `]]` as one argument, as signs such as `>` and `&&` compare there."""
    context.pos = match.end()
    for kind, text in ((BARE, "[["), (SPACE, " "), (QUOTED, match[1])):
        yield match.start(), kind, text


def _skip(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    context.pos = match.end()
    yield from ()


def _inside(lexer: object, match: re.Match[str], context: _Context) -> Tokens:
    """Yield the text of the rule's one group, without the quoting around it."""
    context.pos = match.end()
    yield match.start(), QUOTED, match[1]


class _ShellLexer(ExtendedRegexLexer):
    """Every quotation may lack its end, as stored commands are cut."""

    flags = re.DOTALL
    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [include("commands"), (r"\)", LABEL)],
        "brackets": [include("commands"), (r"\)", CLOSE, "#pop")],
        "commands": [
            (rf"(?:{_PLAIN_WORD} (?![ \t\r`]))++", WORDS),  # most of a line, before the rules that it cannot fit
            (_PLAIN_WORD, BARE),
            (r"[ \t\r]++(?:`\r?\n)?", SPACE),  # PowerShell continues a line with a backtick
            (r"(?<![^\s;&|(])#[^\n]*+", SPACE),
            (r"(?<![^\s;&|(])\[\[ ([^\n]{0,300}?) \]\]", _condition),
            (r"(?<![^\s;&|(])\d(?:[<>]&|>[>|]?|<(?!<))", REDIRECTION),
            (r"[^ \t\r\n;&|<>()'\"\\$`]++", BARE),
            (r"\n", _end_line),
            (r"[<>]\(|(?<==)\(", SUBSTITUTION, "brackets"),
            (
                r"<<(?P<dash>-?)[ \t]*+(?P<delimiter>(?:'[^'\n]*+'|\"[^\"\n]*+\"|[^\s;&|<>()'\"]++)++)",
                _open_here_document,
            ),
            (r"&>>?|<<<|[<>]&|>[>|]?|<>?", REDIRECTION),
            (r"&&|\|[|&]?|[;&]", SEPARATOR),
            (r"'([^']*+)'?", _inside),
            (r"\$'((?:[^'\\]|\\.)*+)'?", _ansi_quoted),
            (r'"()', _inside, "double quotes"),
            (r"\\\r?\n", _skip),
            (r"(?<=[\w.:])\\(?=[\w.])", BARE),  # in a Windows path
            (r"\\(.?)", _inside),
            (r"\([ \t]*+\)", LABEL),
            (r"\(\([^\n]{0,200}?\)\)", BARE),
            (r"\(", SUBSHELL, "brackets"),
            include("expansions"),
        ],
        "double quotes": [
            (r'[^"\\$`]++', QUOTED),
            (r'"', _skip, "#pop"),
            (r"\\\r?\n", _skip),
            (r'\\([$`"\\])', _inside),
            (r"\\", QUOTED),
            include("expansions"),
        ],
        "expansions": [
            (r"\$\(\([^\n]{0,200}?\)\)", QUOTED),
            (r"\$\(", SUBSTITUTION, "brackets"),
            (r"\$\{[^}\n]{0,200}+\}|`[^`]*+`|[$`]", QUOTED),
        ],
    }


_LEXER = _ShellLexer()  # all state is in the context, so threads can share it


def tokens_of(line: str) -> Tokens:
    return _LEXER.get_tokens_unprocessed(context=_Context(line))
