"""Reads SKILL.md: front matter between two lines of `---`, then the instructions."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from intents.errors import PermanentError

FRONT_CHARACTERS = 64_000
TEXT_CHARACTERS = 1_000_000

_KEY = re.compile(r"""["']?([\w-]+)["']?[ \t]*:(.*)""", re.DOTALL)
_WITH_HASH_WORD = re.compile(r"\s*\w[^#]* #\w")
_USED = ("name", "description", "allowed-tools")


class FrontMatter(NamedTuple):
    name: str
    description: str
    tools: tuple[str, ...]


def read_front_matter(path: Path) -> FrontMatter:
    with _opened(path, str(path)) as file:
        first_line, lines = _front_lines(file, str(path))
    written: dict[str, list[str]] = {}
    value: list[str] = []
    # Each key is read by itself, so that nothing in one that intentd has no use for can cost the skill.
    for number, line in enumerate(textwrap.dedent("".join(lines)).split("\n"), first_line):
        if found := _KEY.fullmatch(line):
            key, value = found[1].lower().replace("_", "-"), [found[2]]
            if key in _USED and written.setdefault(key, value) is not value:
                raise PermanentError(f"{path}, line {number}: '{key}' is given twice. Keep one.")
        else:
            value.append(line)
    name, description, tools = (written.get(key, []) for key in _USED)
    if not (about := _text(description, is_prose=True)):
        raise PermanentError(f"{path}, line {first_line}: add a 'description:' line; the router chooses by it.")
    listed = _parsed(tools)
    is_list = isinstance(listed, list) and all(isinstance(each, str) for each in listed)
    names = " ".join(listed) if is_list else _text(tools)
    return FrontMatter(_text(name), about, _tool_names(names))


def read_body(path: Path) -> str:
    with _opened(path, path.name) as file:
        _front_lines(file, path.name)
        return _rest(file, path.name).strip()


def read_text(path: Path, label: str) -> str:
    with _opened(path, label) as file:
        return _rest(file, label)


@contextmanager
def _opened(path: Path, label: str) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise PermanentError(f"{label} is not text in UTF-8. Save it in that encoding.") from None
    except OSError as error:
        raise PermanentError(f"{label} cannot be read: {error.strerror}.") from None


def _rest(file: TextIO, label: str) -> str:
    if len(text := file.read(TEXT_CHARACTERS + 1)) > TEXT_CHARACTERS:
        raise PermanentError(f"{label} has more than {TEXT_CHARACTERS:,} characters, the limit for a skill's file.")
    return text


def _front_lines(file: TextIO, label: str) -> tuple[int, list[str]]:
    """The number of its first line, and its lines. The file is left at the start of the body."""
    lines: list[str] = []
    left, number, start = FRONT_CHARACTERS, 0, 0
    while line := file.readline(left):
        left, number = left - len(line), number + 1
        if "\0" in line:
            raise PermanentError(f"{label} is not text in UTF-8. Save it in that encoding.")
        if start and line.rstrip() in ("---", "..."):
            return start + 1, lines
        if start:
            lines.append(line)
        elif line.strip() == "---":
            start = number
        elif line.strip():
            break
    if start:
        within = "" if left else f" within {FRONT_CHARACTERS:,} characters"
        raise PermanentError(f"{label}, line {start}: the front matter has no closing line of ---{within}.")
    raise PermanentError(
        f"{label}, line {max(number, 1)}: it must start with front matter: a line of ---, "
        "then 'name:' and 'description:' lines, then --- again."
    )


def _parsed(lines: list[str]) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="base", pure=True).load("key: " + "\n".join(lines))["key"]
    except (YAMLError, RecursionError, TypeError):
        return None


def _text(lines: list[str], *, is_prose: bool = False) -> str:
    """Text that is not valid YAML, as with an unquoted colon, is taken as it stands. So is prose that names #sales."""
    if (is_prose and _WITH_HASH_WORD.match("".join(lines[:1]))) or not isinstance(value := _parsed(lines), str):
        value = " ".join(line for line in lines if not line.startswith("#") and line.strip() not in ("|", ">", ">-"))
    return " ".join(value.split())


def _tool_names(text: str) -> tuple[str, ...]:
    """`Bash(git:*)` allows only a part of a tool, which cannot be honoured, so it allows nothing."""
    names = (name for name, part in re.findall(r"([\w./-]+)(\([^()]*\)?)?", text) if not part)
    return tuple(
        name.removeprefix("mcp__").replace("__", ".", 1) if name.startswith("mcp__") else name for name in names
    )
