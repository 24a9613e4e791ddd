"""Commands that list and switch plugins."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

import click

from totalrecall.cli.common import json_option, open_core, print_json, print_table, say, warn, worker_control


def _switch(name: str, action: str) -> dict[str, Any]:
    from totalrecall.plugins.catalogue import Catalogue

    catalogue, control = Catalogue(open_core()), worker_control()
    name = catalogue.named(name).name
    if control.address():
        return dict(control.call("POST", f"/api/plugins/{quote(name)}/{action}")["plugin"])
    catalogue.switch(name, on=action == "enable")
    return vars(catalogue.named(name, is_running=False))


@click.group()
def plugins() -> None:
    """List, enable or disable plugins."""


@plugins.command("list")
@json_option
def list_plugins(as_json: bool) -> None:
    """List the plugins that were found."""
    from totalrecall.plugins.catalogue import Catalogue

    found = Catalogue(open_core(catch_up=False)).all(is_running=bool(worker_control().address()))
    if as_json:
        print_json(found)
        return
    states = {"registered": "starts with the worker"}
    rows = [[p.name, p.version, states.get(p.state, p.state) if p.enabled else "off", p.description] for p in found]
    print_table(["Plugin", "Version", "State", "Description"], rows)
    for plugin in found:
        if plugin.error:
            warn(f"{plugin.name}: {plugin.error}")


@plugins.command()
@click.argument("name")
def enable(name: str) -> None:
    """Start a plugin, now and with every worker."""
    plugin = _switch(name, "enable")
    if plugin["state"] == "error":
        raise click.ClickException(f"{plugin['name']} is enabled, but could not start. {plugin['error']}")
    say(f"{plugin['name']} is enabled, and {'running' if plugin['state'] == 'active' else 'starts with the worker'}.")


@plugins.command()
@click.argument("name")
def disable(name: str) -> None:
    """Stop a plugin. What it has not sent yet is dropped."""
    say(f"{_switch(name, 'disable')['name']} is disabled.")


COMMANDS = [plugins]
