"""Commands for settings and the shell."""

from __future__ import annotations

import json

import click

from totalrecall.cli.common import (
    json_option,
    open_config,
    print_json,
    print_table,
    say,
    text_argument,
    warn,
    worker_control,
)

_READ_AT_START = ("worker.host", "worker.port", "log.level", "embeddings.model")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _complete_key(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in open_config().settings.by_key() if key.startswith(typed)]


@click.group()
def config() -> None:
    """List, read or change settings."""


@config.command("list")
@json_option
def list_settings(as_json: bool) -> None:
    """List every setting with its value. Secrets are hidden."""
    from totalrecall.settings import shown

    current = open_config()
    for problem in current.problems:
        warn(problem)
    values = {key: shown(key, value) for key, value in current.settings.by_key().items()}
    if as_json:
        print_json([{"key": key, "value": value} for key, value in values.items()])
    else:
        print_table(["Setting", "Value"], [[key, _as_text(value)] for key, value in values.items()])


@config.command("get")
@click.argument("key", shell_complete=_complete_key)
@json_option
def get_setting(key: str, as_json: bool) -> None:
    """Print one setting."""
    from totalrecall.settings import known_key, shown

    value = shown(known_key(key), open_config().checked().by_key()[known_key(key)])
    say(json.dumps(value) if as_json else _as_text(value))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key", shell_complete=_complete_key)
@click.argument("value")
def set_setting(key: str, value: str) -> None:
    """Change one setting. A VALUE of - is read from standard input, which keeps it out of your shell's history."""
    from totalrecall.operations.results import size_warning
    from totalrecall.settings import known_key, shown

    current, key = open_config(), known_key(key)
    stored = current.set(key, text_argument(value))
    say(f"{key} = {_as_text(shown(key, stored))}")
    if key == "context.tokens" and (warning := size_warning(stored)):
        warn(warning)
    if current.settings.by_key()[key] != stored:
        warn("An environment variable overrides this setting.")
    elif key in _READ_AT_START and worker_control().is_alive:
        say("It applies after: totalrecall worker restart")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script for tab completion.

    In ~/.bashrc, for example: eval "$(totalrecall completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(ctx.find_root().command, {}, "totalrecall", "_TOTALRECALL_COMPLETE", f"{shell}_source")


@click.command("help")
@click.argument("command", nargs=-1)
@click.pass_context
def show_help(ctx: click.Context, command: tuple[str, ...]) -> None:
    """Show this help, or a command's."""
    ctx.find_root().command.main([*command, "--help"], "totalrecall")


COMMANDS = [config, completion, show_help]
