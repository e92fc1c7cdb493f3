"""`intentd new role` and `intentd test`."""

import os
import re
import shlex
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import NoReturn

from intents.wording import one_line
from runtime.cli.terminal import say
from runtime.home import Home, SetupError
from runtime.library.names import ANSWER_COMMAND, ROLE_NAME
from runtime.library.wiring import WiringError
from runtime.testing.folders import is_free, library_of


def stem_for(role: str, folder: Path) -> str:
    """A name for the role's file that Python can import, that hides no other module, and that is not a test's."""
    stem = role.replace("-", "_")
    is_test = stem.startswith("test_") or stem.endswith("_test") or stem == "conftest"
    return stem if is_free(stem, folder) and not is_test else f"role_{stem}" + ("_" if stem.endswith("test") else "")


def new_role(home: Home, name: str) -> None:
    if not ROLE_NAME.fullmatch(name):
        near = "-".join(re.findall(r"[a-z0-9]+", name.lower().removesuffix(".py")))[:64]
        raise SetupError(
            f"'{one_line(name)}' cannot name a role. Use up to 64 lower-case letters, digits, '-' and '_', "
            "starting with a letter or digit." + (f" Try: intentd new role {near}" if near else "")
        )
    try:
        taken = [*library_of(home.roles).roles, ANSWER_COMMAND]
    except WiringError as error:
        raise SetupError(f"No role would load until this is mended, so nothing was written:\n{error}") from None
    if name in taken:
        raise SetupError(f"The name '{name}' is taken: /{name} exists already. Choose another.")
    stem = stem_for(name, home.roles)
    paths = {"role": home.roles / f"{stem}.py", "test": home.roles / f"test_{stem}.py"}
    if there := [path for path in paths.values() if os.path.lexists(path)]:
        raise SetupError(f"{there[0]} exists already, so nothing was written. Choose another name.")
    try:
        home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.roles.mkdir(exist_ok=True)
        for kind, path in paths.items():
            template = Template(files("runtime.cli").joinpath(f"templates/{kind}.txt").read_text("utf-8"))
            with path.open("x", encoding="utf-8") as file:
                file.write(template.substitute(name=name, stem=stem))
    except OSError as error:
        raise SetupError(f"The role cannot be written: {error}") from None
    say(
        f"Wrote {paths['role']}\n  and {paths['test']}\n\n"
        "It works as it is, and a running daemon picks up each edit. Next:\n\n"
        f'  intentd try "/{name} Ada"\n  intentd test {name}'
    )


def run_tests(home: Home, name: str | None, options: list[str]) -> NoReturn:
    """Becomes pytest, from intentd's own environment."""
    if name is not None and name.startswith("-"):
        options, name = [name, *options], None
    tests = sorted(home.roles.glob("test_*.py"))
    if name is not None:
        stems = "|".join(map(re.escape, {name, name.replace("-", "_"), stem_for(name, home.roles)}))
        tests = [path for path in tests if re.fullmatch(rf"test_(?:{stems})(?:_turn_\w+)?", path.stem)]
    if not tests:
        file = f"test_{one_line(name)}.py" if name else "test_*.py"
        raise SetupError(f"There is no {file} in {home.roles}. `intentd new role NAME` writes a role with a test.")
    if find_spec("pytest") is None:
        install = shlex.join([sys.executable, "-m", "pip", "install", "pytest"])
        raise SetupError(f"That needs pytest in intentd's environment. Install it with: {install}")
    os.chdir(home.roles)
    # Neither Python nor pytest may put the folder on the path, where a role in email.py would hide the library's.
    pytest = [sys.executable, "-P", "-B", "-m", "pytest", "--import-mode=importlib", "-p", "no:cacheprovider"]
    if find_spec("pytest_asyncio"):  # it warns unless it is configured
        pytest += ["-o", "asyncio_mode=auto", "-o", "asyncio_default_fixture_loop_scope=function"]
    os.execv(sys.executable, [*pytest, "--rootdir=.", "-q", "--tb=short", *options, *(path.name for path in tests)])
