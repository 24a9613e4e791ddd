"""Plugins. One marks its functions with `hookimpl`, and takes whichever of a hook's arguments it needs."""

import logging
from collections.abc import Callable
from typing import Any

import pluggy

from totalrecall.sdk import TotalRecall
from totalrecall.sdk.results import Message, Observation, Session, Summary

__all__ = ["Hooks", "hookimpl"]

hookimpl = pluggy.HookimplMarker("totalrecall")
_hookspec = pluggy.HookspecMarker("totalrecall")


class Hooks:
    @_hookspec
    def init(self, sdk: Callable[[str], TotalRecall], logger: logging.Logger, config: dict[str, Any]) -> None:
        """Run when the plugin starts. `sdk(project)` opens that project's memory."""

    @_hookspec
    def destroy(self) -> None:
        """Run when the plugin is disabled, or the worker is stopping."""

    @_hookspec
    def on_observation(self, observation: Observation) -> None:
        """Run when an observation or knowledge has been stored."""

    @_hookspec
    def on_message(self, message: Message) -> None:
        """Run when a prompt or a reply has been stored."""

    @_hookspec
    def on_summary(self, summary: Summary) -> None:
        """Run when a summary has been stored, or has moved on with its session."""

    @_hookspec
    def on_session_start(self, session: Session) -> None:
        """Run when a session has begun."""

    @_hookspec
    def on_session_end(self, session: Session, summary: Summary | None) -> None:
        """Run when a session has ended. One that is resumed ends again."""
