"""Finding a phrase as whole words, however its letters are cased, composed or spaced."""

import re
import unicodedata

from totalrecall.language.text import visible
from totalrecall.language.words import UNSPACED, WORD


class WholeWords:
    """Matches "Ann" in "Ann's", `ann_notes` and `AnnExport`, but not in "cannot" or "Anna"."""

    def __init__(self, phrase: str) -> None:
        self._words = _composed(phrase).split()
        self._pattern = re.compile(r"\s+".join(map(re.escape, self._words)), re.IGNORECASE)

    def occur_in(self, text: str) -> bool:
        text, start = _composed(text), 0
        while self._words and (found := self._pattern.search(text, start)):
            if _is_boundary(text, found.start()) and _is_boundary(text, found.end()):
                return True
            start = found.start() + 1
        return False


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", visible(text)).replace("ß", "ss")


def _is_boundary(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    if len(pair) < 2 or not WORD.fullmatch(pair) or UNSPACED.search(pair):
        return True
    follows_an_escape = text[max(at - 2, 0) : at] in ("\\n", "\\t")
    return follows_an_escape or (pair[0].islower() and pair[1].isupper()) or pair[0].isdigit() != pair[1].isdigit()
