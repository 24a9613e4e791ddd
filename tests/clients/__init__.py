"""Real editor clients, a module for each, and what drives them against a scripted model."""

import importlib
from abc import ABC, abstractmethod
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[2]
NEWER_NODE = _CHECKOUT / ".cache" / "node" / "bin"
FAKE_KEY = "made-up-key-for-a-mock"


class Client(ABC):
    install_flag: str  # of `totalrecall install`
    binary_pattern: str  # from the checkout. No install script has run, so it may lie in a platform's package.
    needs_newer_node = False
    reads_prompts_from_stdin = False

    def binary(self) -> Path | None:
        return min(_CHECKOUT.glob(self.binary_pattern), default=None)

    def environment(self, home: Path) -> dict[str, str]:
        """For every step, and for `totalrecall install`."""
        return {}

    @abstractmethod
    def session(self, step: dict, url: str, home: Path) -> tuple[list[str], dict[str, str]]:
        """The arguments and further environment that run a step against the model at `url`."""


def client_named(name: str) -> Client:
    module = importlib.import_module(f"{__name__}.{name}")
    [kind] = [kind for kind in Client.__subclasses__() if kind.__module__ == module.__name__]
    return kind()
