"""The code blocks and file references of a conversation."""

import re

from markdown_it import MarkdownIt

from totalrecall.contexts.model import CodeRef, ConversationMessage
from totalrecall.language.text import one_line

_MOST = 50
_AROUND = 300
_ENDINGS = (
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|go|rs|java|kt|rb|php|c|h|cc|cpp|hpp|cs|swift|sh|sql|html|css|scss|vue|svelte"
    "|json|ya?ml|toml|ini|cfg|xml|md|rst|txt|tf|proto|ex|exs|scala|dart|lua"
)
_RANGE = r"(\d{1,7})(?: ?(?:-|–|to) ?L?(\d{1,7}))?"
_FILE = re.compile(
    rf"(?:\blines? {_RANGE} (?:of|in) `?)?(?<![\w./:@-])(?!(?:Node|Next|Vue|Express)\.js)"
    rf"([\w./-]{{0,200}}[\w-]\.(?:{_ENDINGS}))(?![\w/])(?:(?::|#L|`?,? \(?(?:at |on )?lines? ){_RANGE})?"
)
_MARKDOWN = MarkdownIt()


def _references(text: str) -> list[CodeRef]:
    found = []
    for match in _FILE.finditer(text):
        first, last = (match[1], match[2]) if match[1] else (match[4], match[5])
        lines = (int(first), int(last or first)) if first else None
        around = one_line(text[max(match.start() - _AROUND // 2, 0) :], _AROUND)
        found.append(CodeRef(file_path=match[3], context=around, line_range=lines))
    return found


def code_refs(messages: list[ConversationMessage]) -> list[CodeRef]:
    """Return the code blocks of a conversation. A block belongs to the file that the text just before it names last."""
    found: list[CodeRef] = []
    for message in messages:
        before, named = "", []
        tokens = [
            token for token in _MARKDOWN.parse(message.content) if token.type in ("inline", "fence", "code_block")
        ]
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            if token.type == "inline":
                before, named = token.content, _references(token.content)
                found += named
                continue
            after = following.content if following and following.type == "inline" else ""
            if named:
                found.remove(named[-1])
            place = next(iter(_references(token.info)), named[-1] if named else CodeRef())
            language = re.match(r"[\w+#-]+(?![\w./])", token.info)
            text = {"snippet": token.content, "context": one_line(before or after, _AROUND)}
            found.append(place.model_copy(update=text | {"language": language[0] if language else None}))
            named = []
    distinct = {(ref.file_path, ref.line_range, ref.snippet): ref for ref in reversed(found)}
    told_more = {ref.file_path for ref in found if ref.snippet or ref.line_range}
    return [
        ref for ref in reversed(distinct.values()) if ref.snippet or ref.line_range or ref.file_path not in told_more
    ][:_MOST]
