"""Which of a home's files a backup holds, and where they go when it is restored."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from runtime.home import Home, SetupError

_IDENTITY = ("state/id", "state/token")
"""Waiting tasks and schedules find the files folder by the id, and clients have the token."""
_CACHES = {"__pycache__", ".pytest_cache"}
_OF_THE_SERVER = ("redis_url", "redis_server")


def _folders(home: Home) -> tuple[Path, ...]:
    return home.roles, home.prompts, home.skills, home.files


def holds(home: Home, path: Path) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in _folders(home))


def listed(home: Home) -> Iterator[tuple[Path, bool]]:
    """Each with whether it is kept. Inside the folders, links and special files are not."""
    yield from ((path, True) for path in (home.settings, *map(home.path.joinpath, _IDENTITY)) if path.is_file())
    for top in filter(Path.is_dir, _folders(home)):
        for folder, inner, names in os.walk(top, onerror=_fail):
            inner[:] = sorted(set(inner) - _CACHES)
            yield from ((path, False) for name in inner if (path := Path(folder, name)).is_symlink())
            for path in (Path(folder, name) for name in sorted(names)):
                yield path, path.is_file() and not path.is_symlink()


def _fail(error: OSError) -> None:
    raise error


def destination(home: Home, name: str) -> Path:
    if name in (home.settings.name, *_IDENTITY):
        return (home.path / name).resolve()
    parts, path = PurePosixPath(name).parts, (home.path / name).resolve()
    top = home.path.joinpath(*parts[:1])
    if top not in _folders(home) or ".." in parts or top.resolve() not in path.parents:
        raise SetupError(f"The backup's file {name!r} would be written outside the home's own folders.")
    return path


def settings_for(home: Home, saved: bytes) -> bytes:
    """The saved settings, with this home's server in place of the one that they name."""
    document, own = _parsed(saved), _server_in(_present(home))
    if _server_in(document) == own:
        return saved
    for key in _server_in(document):
        del document[key]
    document.update(own)
    return tomlkit.dumps(document).encode()


def has_other_settings(home: Home, saved: bytes) -> bool:
    """A file that only names the server has nothing to lose."""
    present = _present(home)
    return len(present) > len(_server_in(present)) and present.unwrap() != _parsed(settings_for(home, saved)).unwrap()


def _present(home: Home) -> tomlkit.TOMLDocument:
    return _parsed(home.settings.read_bytes() if home.settings.exists() else b"")


def _parsed(text: bytes) -> tomlkit.TOMLDocument:
    return tomlkit.parse(text.decode("utf-8-sig"))


def _server_in(document: tomlkit.TOMLDocument) -> dict[str, Any]:
    return {key: value for key, value in document.unwrap().items() if key.lower() in _OF_THE_SERVER}
