"""The command line's root. Command modules import the product late, so that `--help` is quick."""

import gc
import os
from collections.abc import Sequence
from typing import Any

import click

from totalrecall.cli import (
    asking,
    browsing,
    config,
    desktop,
    forgetting,
    lessons,
    plugins,
    recalling,
    reviewing,
    safekeeping,
    saving,
    setup,
    sync,
    transfer,
    upkeep,
    worker,
)
from totalrecall.errors import RecallError, explain_os_error
from totalrecall.language.text import printable
from totalrecall.terminal import prepare_streams
from totalrecall.version import __version__

SECTIONS: dict[str, Sequence[click.Command]] = {
    "Set up": setup.COMMANDS,
    "Recall": [*recalling.COMMANDS, *asking.COMMANDS, *lessons.COMMANDS],
    "Browse": browsing.COMMANDS,
    "Save, correct and forget": [*saving.COMMANDS, *forgetting.COMMANDS, *reviewing.COMMANDS],
    "Report and maintain": [*upkeep.COMMANDS, *safekeeping.COMMANDS],
    "Import and export": transfer.COMMANDS,
    "Share": [*sync.COMMANDS, *plugins.COMMANDS],
    "Run": [*worker.COMMANDS, *desktop.COMMANDS],
    "Configure": config.COMMANDS,
}
ALIASES = {
    "ctx": "context",
    "sem": "semantic-search",
    "obs": "observations",
    "sum": "summaries",
    "add-obs": "add-observation",
    "add-sum": "add-summary",
    "add-k": "add-knowledge",
    "emb": "embeddings",
}


class ExplainsErrors(click.Group):
    """Turns a user's error into a message."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RecallError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except OSError as error:
            raise click.ClickException(explain_os_error(error, "A file")) from error


class Root(ExplainsErrors):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("worker:"):
            args = [*args[0].split(":", 1), *args[1:]]
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, ALIASES.get(cmd_name, cmd_name))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        short_names = {name: f" ({alias})" for alias, name in ALIASES.items()}
        for heading, commands in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name}{short_names.get(str(c.name), '')}", c.get_short_help_str(70)) for c in commands]
                )


@click.group(
    cls=Root,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="totalrecall %(version)s")
def cli() -> None:
    """A local memory for AI coding assistants. Start with `totalrecall setup`."""


def run(command: click.Command, name: str) -> None:
    prepare_streams()
    command(prog_name=name, color=False if os.environ.get("NO_COLOR") else None)


def main() -> None:
    gc.freeze()  # or the exit would look through every module for garbage, a tenth of a short command's time
    run(cli, "totalrecall")
