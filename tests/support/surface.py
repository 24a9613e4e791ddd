"""Everything that a user's program may rely on, one name to a line."""

import dataclasses
import inspect

import click

import totalrecall
from tests.support import CHECKOUT
from totalrecall import plugins, sdk
from totalrecall.cli.main import cli
from totalrecall.cli.reccall import reccall
from totalrecall.mcp.tools import TOOLS
from totalrecall.sdk import contexts
from totalrecall.settings import Settings


def surface(openapi):
    lines = [line for module in (totalrecall, sdk, contexts, plugins) for line in _python(module)]
    lines += [*_commands("totalrecall", cli), *_commands("reccall", reccall), *_routes(openapi)]
    for name, tool in TOOLS.items():
        lines += [f"tool {name} {argument}".strip() for argument in ("", *tool.model_json_schema()["properties"])]
    docs = manual_in(CHECKOUT)
    return sorted(line for line in {*lines, *(f"setting {key}" for key in Settings().by_key())} if is_shown(line, docs))


def manual_in(checkout):
    return "\n".join(page.read_text() for page in [checkout / "README.md", *checkout.glob("docs/**/*.md")])


def is_shown(line, docs):
    """Return False for the methods that make a result, which are ours and which no doc shows."""
    kind, name, *_ = line.split()
    method = name.rpartition(".")[2]
    return kind != "python" or method not in ("of", "after") or f".{method}(" in docs


def _python(module):
    for name in module.__all__:
        value, place = getattr(module, name), f"python {module.__name__}.{name}"
        yield from _arguments(place, value)
        if dataclasses.is_dataclass(value):
            yield from (f"{place}.{field.name}" for field in dataclasses.fields(value))
        elif hasattr(value, "model_fields"):
            yield from (f"{place}.{field}" for field in value.model_fields)
        elif inspect.isclass(value) and not issubclass(value, Exception | int):
            for method in (method for method in dir(value) if not method.startswith("_")):
                yield from _arguments(f"{place}.{method}", getattr(value, method))


def _arguments(place, value):
    yield place
    for position, given in enumerate(inspect.signature(value).parameters.values() if inspect.isfunction(value) else []):
        if given.name != "self":
            at = f" at {position}" if given.kind is given.POSITIONAL_OR_KEYWORD else ""
            yield f"{place} {given.name}{at}"


def _commands(path, command):
    yield f"command {path}"
    for option in command.params:
        yield from (f"command {path} {flag}" for flag in option.opts + option.secondary_opts if flag.startswith("-"))
    for name, below in command.commands.items() if isinstance(command, click.Group) else []:
        yield from _commands(f"{path} {name}", below)


def _routes(openapi):
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            names = [parameter["name"] for parameter in operation.get("parameters", [])]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            names += openapi["components"]["schemas"].get(body.get("$ref", "").split("/")[-1], {}).get("properties", {})
            yield from (f"route {method.upper()} {path} {name}".strip() for name in ("", *names))
