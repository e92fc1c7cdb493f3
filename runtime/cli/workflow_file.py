"""Reads a workflow file and its inputs."""

import json
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from runtime.cli.terminal import harmless
from runtime.cli.yaml_values import QUOTE_REFERENCES, YamlReader
from runtime.home import SetupError

_LARGEST_BYTES = 16 * 1024 * 1024
_DOUBTS_SHOWN = 10
_ADVICE = {
    "'\\t'": "Indent with spaces, not tabs.",
    "```": "Remove the lines of ``` around it.",
    "escape": "Put single quotes around text that holds a backslash.",
    "{{": QUOTE_REFERENCES,
}
_USUAL_ADVICE = (
    "Check the indentation, and put quotes around text that holds ': ' or starts with a sign. "
    "Text from a web page may hold no-break spaces, which have to be typed again."
)


def read_text(path: Path) -> str:
    try:
        return _bytes_of(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not text in UTF-8. Save it as that.") from None


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > _LARGEST_BYTES:
        raise SetupError(f"{path} is larger than 16 MB, the limit for such a file.")
    if not data.strip():
        raise SetupError(f"{path} is empty.")
    return data


def read_workflow(path: Path, *, all_text: bool = False) -> Any:
    """With `all_text`, YAML has no numbers, truth values or nulls."""
    data, yaml = _bytes_of(path), YamlReader(all_text=all_text)
    try:
        is_json = path.suffix.lower() == ".json"
        written = json.loads(data, object_pairs_hook=_without_repeats) if is_json else yaml.read(data)
    except (ValueError, YAMLError, RecursionError) as error:
        raise SetupError(f"{path} cannot be read: {_cause(error).replace('<byte string>', path.name)}") from None
    for doubt in islice(yaml.doubts, _DOUBTS_SHOWN):
        print(harmless(f"Warning: {path}, {doubt}"), file=sys.stderr)
    return written


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError | ReaderError):
        return f"it is not plain text in UTF-8. Save it as that.\n{error}"
    if isinstance(error, RecursionError):
        return "it is nested too deeply."
    if isinstance(error, json.JSONDecodeError):
        return f"{error}. JSON takes straight double quotes, no comments, and no comma after a last item."
    if isinstance(error, YAMLError):
        return f"{error}\n" + next((advice for sign, advice in _ADVICE.items() if sign in str(error)), _USUAL_ADVICE)
    return str(error)


def parse_inputs(pairs: list[str], flag: str = "--input") -> dict[str, Any]:
    inputs = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.removesuffix(":"):
            raise SetupError(f"{flag} {pair}: write NAME=TEXT, or NAME:=JSON for a number or a list.")
        try:
            inputs[name.removesuffix(":")] = json.loads(value) if name.endswith(":") else value
        except json.JSONDecodeError as error:
            raise SetupError(f"{flag} {pair}: the value is not JSON: {error}") from None
    return inputs


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"the key '{Counter(key for key, _ in pairs).most_common(1)[0][0]}' is given twice")
    return found
