"""A key that nobody has declared would be missed by export and erasure. This finds one in the source."""

import ast
import re
from pathlib import Path

from runtime.backup.kinds import KINDS, kind_of

ROOT = Path(__file__).parents[2]
NOT_KEYS = {"intentd:", "intentd:{}", "intentd:{}:", "intentd:trial"}
"""The common prefix, that of the signals, and the owner of a trial's blobs, which are never stored."""
BUILT_ON_A_KEY = re.compile(r"f.\{[^}]*(key|KEY|owner|_order)[^}]*\}:[a-z]")
ADVICE = "Declare these in runtime/backup/kinds.py, as a person's or as nobody's."


def text_of(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def names_in_python(source):
    """Whole names, and as "…:ending" those that are built on another key."""
    nodes = list(ast.walk(ast.parse(source)))
    pieces = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).partition("[")[0] == "Collection":
            yield f"intentd:{text_of(node.args[0])}"
        elif node not in pieces and re.fullmatch(r"intentd:\S*", text := text_of(node)):
            yield text
        elif isinstance(node, ast.JoinedStr) and BUILT_ON_A_KEY.match(ast.unparse(node)):
            yield "…" + text_of(node).removeprefix("{}")


def names_in_lua(source):
    yield from (name + "{}" * name.endswith(":") for name in re.findall(r"'(intentd:[^']*)'", source))
    yield from (f"…{ending}" for ending in re.findall(r"\.\. '(:[a-z]+)'", source))


def is_declared(name):
    """Some pattern has the name's first word, and all its other fixed words."""
    first, *words = name.removeprefix("intentd:").split(":")
    fixed = {word for word in words if word and "{" not in word}
    patterns = (re.findall(r"[\w-]+", kind.pattern) for kind in KINDS)
    return name in NOT_KEYS or any(first in ("…", own[0]) and fixed <= set(own) for own in patterns)


def test_every_key_in_the_source_is_declared():
    found = {
        (name, str(path.relative_to(ROOT)))
        for package in ("runtime", "workers")
        for ending, names_in in (("py", names_in_python), ("lua", names_in_lua))
        for path in (ROOT / package).rglob(f"*.{ending}")
        if path.parent != ROOT / "runtime/backup"
        for name in names_in(path.read_text())
    }
    assert len(found) > 60
    assert sorted(each for each in found if not is_declared(each[0])) == [], ADVICE


def test_a_new_key_is_noticed_however_it_is_written():
    python = 'f"intentd:diary:{user}", Collection("pets", Pet), f"{run_key(run)}:notes", "intentd:chat:moods"'
    names = [*names_in_python(python), *names_in_lua("call('SET', 'intentd:mood:' .. user, owner .. ':extra')")]
    assert len(names) == 6 and not any(map(is_declared, names))
    assert kind_of("intentd:memories:owner:drafts") is None
