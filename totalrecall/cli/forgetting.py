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
    yes_option,
)
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.forgetting import ForgetMany
    from totalrecall.operations.writing import Forget


@operation_command("forgetting:ForgetMany", without=("confirm",))
@click.argument("memory_id", metavar="[ID]", type=Number(0), required=False)
@click.option("--with-sources", is_flag=True, help="With an ID: also erase the messages that it came from.")
@yes_option
@json_option
def forget(core: Core, many: ForgetMany, memory_id: int | None, with_sources: bool, yes: bool, as_json: bool) -> None:
    """Erase a memory, or all that the filters choose, and everything made from it.

    --backups alone takes all that was forgotten before out of the backups.
    """
    from totalrecall.operations.writing import Forget

    if many.backups and memory_id is None and not many.has_filter:
        _purge_backups(core, yes, as_json)
        return
    if (memory_id is not None) == many.has_filter:
        raise click.UsageError("Give either an ID, or some of --matching, --session, --project and --before.")
    if memory_id is not None:
        _forget_one(core, Forget(id=memory_id, with_sources=with_sources, backups=many.backups), yes, as_json)
    elif with_sources:
        raise click.UsageError("--with-sources needs an ID.")
    else:
        _forget_many(core, many, yes, as_json)


def _forget_one(core: Core, erase: Forget, yes: bool, as_json: bool) -> None:
    from dataclasses import replace

    from totalrecall.operations.forgetting import sources_of
    from totalrecall.operations.reading import require_memory
    from totalrecall.recall.pages import heading

    memory = require_memory(core, erase.id)
    confirm(f"Forget {heading(memory)}?", yes)
    if not yes and not erase.with_sources and has_terminal() and (sources := sources_of(core, memory)):
        say("\n".join(f"  {heading(source)}" for source in sources))
        erase = replace(erase, with_sources=click.confirm("It came from these. Forget them as well?", default=True))
    forgotten = erase.run(core)
    if as_json:
        print_json(forgotten)
    else:
        say(forgotten.describe())
        for source in forgotten.sources:
            say(f"  totalrecall forget {source}")
        _offer_backups(core, erase.backups)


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
    if sweep.by_kind:
        _offer_backups(core, many.backups)


def _offer_backups(core: Core, are_rewritten: bool) -> None:
    if not are_rewritten and core.backups.files():
        say("To take it out of the backups too: totalrecall forget --backups")


def _purge_backups(core: Core, yes: bool, as_json: bool) -> None:
    confirm("Rewrite the backups without all that has been forgotten?", yes)
    visited = core.backups.purge()
    if as_json:
        print_json({"rewritten": list(map(str, visited.found)), "backups": list(map(str, visited.failed))})
        return
    lines = [f"Rewrote {path}" for path in visited.found]
    lines += [f"{path} cannot be rewritten. Delete it if you do not need it." for path in visited.failed]
    say("\n".join(lines) or "No backup holds anything that was forgotten.")


COMMANDS = [forget]
