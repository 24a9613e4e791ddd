"""A program's words as options and operands, by the usual conventions."""

from collections.abc import Container, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    given: tuple[tuple[str, str], ...]  # each name with its value, which is empty for a switch
    operands: tuple[str, ...]

    @classmethod
    def read(cls, arguments: Iterable[str], take_a_value: Container[str] = ()) -> "Options":
        given, operands, words = list[tuple[str, str]](), list[str](), iter(arguments)
        for word in words:
            if word == "--":
                operands += words
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                given.append((name, next(words, "") if name in take_a_value and not equals else value))
            elif word.startswith("-") and word != "-":
                for after, letter in enumerate(word[1:], start=2):  # `-am text` is `-a -m text`
                    if f"-{letter}" in take_a_value:
                        given.append((f"-{letter}", word[after:] or next(words, "")))
                        break
                    given.append((f"-{letter}", ""))
            else:
                operands.append(word)
        return cls(tuple(given), tuple(operands))

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.given if name in names]

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))
