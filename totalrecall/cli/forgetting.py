"""The command that forgets one memory, or many."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    Number,
    confirm,
    has_terminal,
    json_option,
    print_json,
    project_reference,
    say,
    warn,
    yes_option,
)
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.forgetting import Forget, ForgetMany


@operation_command("forgetting:ForgetMany", without=("confirm", "token"))
@click.argument("memory_id", metavar="[ID]", type=Number(0), required=False)
@click.option(
    "--with-sources", is_flag=True, help="With an ID: also erase the messages or the command that it came from."
)
@yes_option
@json_option
def forget(core: Core, many: ForgetMany, memory_id: int | None, with_sources: bool, yes: bool, as_json: bool) -> None:
    """Erase a memory, or all that the filters choose, and everything made from it.

    --backups alone takes all that was forgotten before out of the backups.
    """
    from totalrecall.operations.forgetting import Forget, telling_of_interruption

    if many.backups and memory_id is None and not many.has_filter:
        _purge_backups(core, yes, as_json)
        return
    if (memory_id is not None) == many.has_filter:
        raise click.UsageError("Give either an ID, or some of --matching, --session, --project and --before.")
    if memory_id is None and with_sources:
        raise click.UsageError("--with-sources needs an ID.")
    with telling_of_interruption(core, _too_late):
        if memory_id is None:
            _forget_many(core, many, yes, as_json)
        else:
            one = Forget(id=memory_id, with_sources=with_sources, keep_backups=many.keep_backups, backups=many.backups)
            _forget_one(core, one, yes, as_json)


def _too_late() -> None:
    warn("It was forgotten before the interruption. To clear the backups now: totalrecall forget --backups")
    raise click.exceptions.Exit(130)


def _forget_one(core: Core, erase: Forget, yes: bool, as_json: bool) -> None:
    from dataclasses import replace

    from totalrecall.operations.results import heading

    shown, with_reply = erase.preview(core), False
    confirm(" ".join([f"Forget {heading(shown.memory)}?", *shown.reach]), yes)
    if not yes and has_terminal():
        if shown.sources and not erase.with_sources:
            say("\n".join(f"  {heading(source)}" for source in shown.sources))
            erase = replace(erase, with_sources=click.confirm("It came from these. Forget them as well?", default=True))
        if shown.reply:
            say(f"  #{shown.reply.id} {shown.reply.excerpt}")
            with_reply = click.confirm("That is the reply to it. Forget it as well?", default=False)
    if with_reply and shown.reply:
        say(replace(erase, id=shown.reply.id, with_sources=False).run(core).describe())
    forgotten = erase.run(core)
    if as_json:
        print_json(forgotten)
        return
    say(forgotten.describe())
    for other in dict.fromkeys([*forgotten.sources, *([forgotten.reply.id] if forgotten.reply else [])]):
        say(f"  totalrecall forget {other}")


def _forget_many(core: Core, many: ForgetMany, yes: bool, as_json: bool) -> None:
    from dataclasses import replace

    if many.in_project:
        many = replace(many, in_project=project_reference(core, many.in_project))
    sweep = replace(many, confirm=yes).run(core)
    if as_json:
        print_json(sweep)
        return
    say(sweep.describe())
    if sweep.by_kind and not yes:
        confirm("Forget all of this for good?", yes)
        say(replace(many, confirm=True).run(core).describe())


def _purge_backups(core: Core, yes: bool, as_json: bool) -> None:
    from totalrecall.operations.forgetting import PurgeBackups

    confirm("Rewrite the backups without all that has been forgotten?", yes)
    visited = PurgeBackups().run(core)
    if as_json:
        print_json({"rewritten": list(map(str, visited.found)), "backups": list(map(str, visited.failed))})
        return
    lines = [f"Rewrote {path}" for path in visited.found]
    lines += [f"{path} cannot be rewritten. Delete it if you do not need it." for path in visited.failed]
    say("\n".join(lines) or "No backup holds anything that was forgotten.")


COMMANDS = [forget]
