"""Commands for the tray, pausing, and starting at login."""

from __future__ import annotations

import click

from totalrecall.cli.common import json_option, print_json, say


@click.command()
def tray() -> None:
    """Show the tray icon, which looks after the worker."""
    from totalrecall.home import Home
    from totalrecall_tray.launch import launch

    launch(Home.locate(), say)


@click.command()
def pause() -> None:
    """Record nothing until `unpause`."""
    from totalrecall.home import Home
    from totalrecall.operations.system import set_paused

    set_paused(Home.locate(), is_paused=True)
    say("Capture is paused: nothing is recorded until you run `totalrecall unpause`.")


@click.command()
def unpause() -> None:
    """Record again."""
    from totalrecall.home import Home
    from totalrecall.operations.system import set_paused

    set_paused(Home.locate(), is_paused=False)
    say("Capture is on.")


@click.group()
def service() -> None:
    """Start at login, or no longer."""


@service.command()
def install() -> None:
    """Start at login, by the best means that this system has."""
    from totalrecall.home import Home
    from totalrecall.service.login import items_to_install

    home = Home.locate()
    home.create()
    for item in items_to_install(home):
        item.install()
        say(f"Installed the {item.label}.")


@service.command()
def uninstall() -> None:
    """No longer start at login."""
    from totalrecall.home import Home
    from totalrecall.service.login import installed_items

    items = installed_items(Home.locate())
    for item in items:
        item.uninstall()
    say("\n".join(f"Removed the {item.label}." for item in items) or "It was not set to start at login.")


@service.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it starts at login."""
    from totalrecall.home import Home
    from totalrecall.service.login import installed_items

    labels = [item.label for item in installed_items(Home.locate())]
    if as_json:
        print_json({"installed": bool(labels), "methods": labels})
    else:
        say(f"It starts at login, by: {', '.join(labels)}." if labels else "It is not set to start at login.")


COMMANDS = [tray, pause, unpause, service]
