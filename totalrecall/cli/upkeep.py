"""Commands for figures, reports and maintenance."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    all_projects_option,
    json_option,
    load_model,
    open_core,
    print_json,
    progress_bar,
    project_option,
    project_to_read,
    say,
    worker_control,
)
from totalrecall.cli.operations import operation_command
from totalrecall.cli.visitor import needs_own_process
from totalrecall.language.text import count

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.upkeep import Consolidate, CountDecay, DetectStale, MakeReport, MakeStandup, Rebuild

_BACKFILL_STEP = 50


@click.command()
@project_option
@all_projects_option
@json_option
def stats(project: str | None, all_projects: bool, as_json: bool) -> None:
    """Count what is remembered."""
    from totalrecall.operations.figures import Figures

    core = open_core()
    figures = Figures(project=project_to_read(core, project, all_projects))
    totals, types = figures.totals(core), figures.types(core, with_folded=False)
    overview, tokens = totals.overview, totals.tokens
    if as_json:
        print_json(vars(overview) | {"types": types, "estimated_tokens": tokens})
        return
    say(f"Sessions:      {overview.sessions:,}, with {count(overview.prompts, 'prompt')}")
    say(f"Summaries:     {overview.summaries:,}")
    say(f"Observations:  {overview.observations:,}" + "".join(f"\n  {t.type:<13}{t.count:,}" for t in types))
    say(f"Stale:         {overview.stale_count:,}")
    say(f"Tokens:        about {tokens.captured:,} captured and {tokens.injected:,} injected (estimates)")


@operation_command("upkeep:MakeReport")
@click.option("--format", type=click.Choice(["text", "md", "markdown", "json"], case_sensitive=False), default="text")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file.")
@project_option
@all_projects_option
@json_option
def report(core: Core, make: MakeReport, format: str, output: Path | None, as_json: bool) -> None:
    """Report on the last week, the last month or any dates."""
    from totalrecall.operations.results import as_markdown, as_text
    from totalrecall.operations.wire import ReportJson

    if output:
        needs_own_process()
    made = make.run(core)
    if as_json or format == "json":
        text = ReportJson.model_validate(made).model_dump_json(by_alias=True, indent=2, ensure_ascii=True)
    else:
        text = as_text(made) if format == "text" else as_markdown(made)
    if output:
        output.write_text(text + "\n", encoding="utf-8")
    say(f"Wrote {output}" if output else text)


@operation_command("upkeep:MakeStandup")
@project_option
@all_projects_option
@json_option
def standup(core: Core, make: MakeStandup, as_json: bool) -> None:
    """Say what was done yesterday and today, and what is blocked."""
    made = make.run(core)
    if as_json:
        print_json(made)
    else:
        say(made.text)


@click.group()
def embeddings() -> None:
    """See or fill the index for search by meaning."""


@embeddings.command("stats")
@json_option
def embedding_stats(as_json: bool) -> None:
    """Count the memories that are embedded."""
    from totalrecall.operations import searching

    counted = searching.embeddings(open_core())
    if as_json:
        print_json({name: getattr(counted, name) for name in ("total", "embedded", "percentage", "model")})
    else:
        say(f"{counted.embedded:,} of {counted.total:,} embedded ({counted.percentage}%), with {counted.model}")


@embeddings.command()
@click.argument("number", type=click.IntRange(1), default=50)
@click.option("--all", "everything", is_flag=True, help="Until none is waiting.")
def backfill(number: int, everything: bool) -> None:
    """Embed NUMBER waiting memories now."""
    from totalrecall.operations import searching

    core, control = open_core(), worker_control()
    in_worker = control.address() is not None and control.call("GET", "/api/status")["semantic"]
    if not in_worker and not load_model(core):
        raise click.ClickException(str(searching.embeddings(core).problem))
    waiting = searching.embeddings(core).waiting
    wanted, done = waiting if everything else min(number, waiting), 0
    with progress_bar("Embedding", wanted) as advance:
        while (step := min(_BACKFILL_STEP, wanted - done)) > 0:
            if in_worker:
                embedded = control.call("POST", "/api/embeddings/backfill", {"batchSize": step})["generated"]
            else:
                embedded = searching.Backfill(batch_size=step).run(core)
            if not embedded:
                break
            done += embedded
            advance(embedded)
    say(f"Embedded {done:,}; {searching.embeddings(core).waiting:,} waiting.")


@click.group()
def decay() -> None:
    """Find stale memories, and fold near-repeats."""


@operation_command("upkeep:CountDecay", "stats")
@project_option
@json_option
def decay_stats(core: Core, counting: CountDecay, as_json: bool) -> None:
    """Count the memories that are stale or never opened."""
    counted = counting.run(core)
    if as_json:
        print_json(counted)
    else:
        say("\n".join(f"{name.replace('_', ' ').capitalize() + ':':<19}{n:,}" for name, n in vars(counted).items()))


@operation_command("upkeep:DetectStale", "detect-stale")
@project_option
@json_option
def detect_stale(core: Core, detecting: DetectStale, as_json: bool) -> None:
    """Mark the memories whose files have changed or gone, or that name what a commit removed."""
    with progress_bar("Comparing files", None):
        stale = detecting.run(core)
    if as_json:
        print_json({"stale": stale})
    else:
        say(f"{count(stale, 'memory is', 'memories are')} stale.")


@operation_command("upkeep:Consolidate")
@project_option
@json_option
def consolidate(core: Core, folding: Consolidate, as_json: bool) -> None:
    """Fold near-repeats into one entry that keeps their text."""
    with progress_bar("Consolidating", folding.total(core)) as advance:
        result = folding.run(core, advance)
    if as_json:
        print_json(result)
    else:
        verb = "Would fold" if folding.dry_run else "Folded"
        say(f"{verb} {count(result.merged + result.removed, 'observation')} into {result.merged:,}.")


for command in (decay_stats, detect_stale, consolidate):
    decay.add_command(command)


@operation_command("upkeep:Rebuild")
def rebuild(core: Core, rebuilding: Rebuild) -> None:
    """Make summaries, tasks, noticed rules and lessons, and the indexes again. It is safe to interrupt."""
    with progress_bar("Rebuilding", rebuilding.total(core)) as advance:
        sessions = rebuilding.run(core, advance)
    say(f"Rebuilt {count(sessions, 'session')} and the indexes. Your verdicts and edits are kept.")


COMMANDS = [stats, report, standup, embeddings, decay, rebuild]
