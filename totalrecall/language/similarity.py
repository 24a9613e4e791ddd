"""Comparing what two short texts say. Every such question in the product is put to `compare`."""

from dataclasses import dataclass

from totalrecall.language.words import content_words


@dataclass(frozen=True)
class Overlap:
    """The share, from 0 to 1, that two texts have in common of the stems that carry their meaning."""

    of_first: float  # how much of the first text the second says
    of_second: float
    of_both: float
    shared: int  # stems
    swaps_a_word: bool  # each has one stem of its own, which may be all that the text is about

    @property
    def of_shorter(self) -> float:
        return max(self.of_first, self.of_second)


def compare(first: str | set[str], second: str | set[str]) -> Overlap:
    """Compare two texts, or their `content_words` where those are at hand."""
    one, other = (content_words(side) if isinstance(side, str) else side for side in (first, second))
    shared = len(one & other)
    of_first, of_second, of_both = (
        shared / (len(one) or 1),
        shared / (len(other) or 1),
        shared / (len(one | other) or 1),
    )
    return Overlap(of_first, of_second, of_both, shared, len(one) == len(other) == shared + 1)
