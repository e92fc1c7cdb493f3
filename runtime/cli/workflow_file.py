"""Reads a workflow file and its inputs."""

import json
from collections import Counter
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from runtime.home import SetupError

_LARGEST_BYTES = 16 * 1024 * 1024
_MOST_VALUES = 1_000_000  # YAML aliases can make a small file stand for a huge one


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
    """With `all_text`, YAML leaves `007` and `1.50` as they were typed."""
    data = _bytes_of(path)
    try:
        if path.suffix.lower() == ".json":
            return json.loads(data, object_pairs_hook=_without_repeats)
        return _plain(YAML(typ="base" if all_text else "safe", pure=True).load(data), count())
    except (ValueError, TypeError, YAMLError, RecursionError) as error:
        about_braces = "{{" in str(error) or "unhashable" in str(error) or "not plain text" in str(error)
        hint = '\nPut quotes around a value that holds a reference: "{{name}}".' if about_braces else ""
        raise SetupError(f"{path} cannot be read: {str(error).replace('<byte string>', path.name)}{hint}") from None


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


def _plain(value: Any, values: "count[int]") -> Any:
    if next(values) > _MOST_VALUES:
        raise ValueError(f"it holds more than {_MOST_VALUES:,} values")
    if isinstance(value, dict):
        if not all(isinstance(key, str | int | float | date) for key in value):
            raise ValueError("a key is not plain text")
        return {str(key): _plain(part, values) for key, part in value.items()}
    if isinstance(value, list):
        return [_plain(part, values) for part in value]
    if isinstance(value, bytes | set):
        raise ValueError("it holds a YAML type that JSON lacks")
    return value.isoformat() if isinstance(value, date) else value
