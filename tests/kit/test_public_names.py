"""What others build on. `public_names.txt` has a line for each thing, with its members, fields or flags.

A name may be added to it, and never removed or changed.
"""

import inspect
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

import typer.main
from pydantic import BaseModel

from runtime.cli.main import app
from runtime.settings import Settings
from runtime.testing import Bot

ROOT = Path(__file__).parents[2]
FOR_ROLES = ("intents", "roles", "runtime.testing")
FOR_CHANNELS = (
    *(f"runtime.channels.{name}" for name in import_module("runtime.channels").__all__),
    "runtime.channels.markup.spans",
    "runtime.testing.conformance.ChannelConformance",
    "runtime.testing.platform.Platform",
    "runtime.testing.platform.Shown",
)
PINNED = {
    name: set(members.split())
    for name, _, members in (
        line.partition(":") for line in Path(__file__).with_name("public_names.txt").read_text().splitlines()
    )
}


def exported(package):
    return [f"{package}.{name}" for name in import_module(package).__all__]


def imported(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def members(value):
    if inspect.isfunction(value):
        return set(inspect.signature(value).parameters)
    if inspect.isclass(value) and issubclass(value, BaseModel):
        return set(value.model_fields)
    return {*dir(value), *(each.name for each in (fields(value) if is_dataclass(value) else ()))}


def commands(command, name):
    yield name, {flag for each in command.params for flag in each.opts if flag.startswith("-")}
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def present():
    bot = Bot()
    names = [*(name for package in FOR_ROLES for name in exported(package)), *FOR_CHANNELS]
    return {
        **{name: members(imported(name)) for name in names},
        "bot": members(bot),
        "bot.model": members(bot.model),
        "bot.clock": members(bot.clock),
        **dict(commands(typer.main.get_command(app), "intentd")),
        "settings": members(Settings),
    }


def test_no_public_name_is_lost():
    found = present()
    assert PINNED.keys() - found.keys() == set()
    assert {name: lost for name, pinned in PINNED.items() if (lost := pinned - found[name])} == {}


def test_nothing_is_exported_by_accident():
    assert {name for package in FOR_ROLES for name in exported(package)} - PINNED.keys() == set()


def test_the_docs_and_templates_import_only_public_names():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("runtime/cli/templates/*")]
    imports = re.compile(r"^from ((?:intents|roles|runtime|workers)[\w.]*) import (.+)", re.MULTILINE)
    named = {
        f"{module}.{name}"
        for page in pages
        for module, names in imports.findall(page.read_text("utf-8"))
        for name in names.split(", ")
    }
    assert "roles.Role" in named and named - PINNED.keys() == set()
