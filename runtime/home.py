"""The folder that holds one installation's settings, roles, files and data."""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO


class SetupError(Exception):
    """intentd cannot start or be reached. The message says what to do about it."""


@contextmanager
def _own_files() -> Iterator[None]:
    try:
        yield
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise SetupError(
            f"{error.filename} cannot be used: {error.strerror}. It must be in a folder of your own."
        ) from None


@dataclass(frozen=True)
class Address:
    """How to reach the running daemon."""

    pid: int
    url: str
    token: str


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def current(cls) -> "Home":
        named = os.environ.get("INTENTD_HOME")
        return cls(Path(named).expanduser().resolve()) if named else cls.usual()

    @classmethod
    def usual(cls) -> "Home":
        return cls((Path.home() / ".intentd").resolve())

    @property
    def settings(self) -> Path:
        return self.path / "intentd.toml"

    @property
    def roles(self) -> Path:
        return self.path / "roles"

    @property
    def skills(self) -> Path:
        return self.path / "skills"

    @property
    def prompts(self) -> Path:
        return self.path / "prompts"

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def log(self) -> Path:
        return self.path / "daemon.log"

    def state(self, name: str) -> Path:
        """A file that intentd keeps for itself."""
        with _own_files():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / "state").mkdir(mode=0o700, exist_ok=True)
        return self.path / "state" / name

    def exposed(self) -> list[Path]:
        """What can hold a secret, and has a mode that lets others in. A closed folder protects all that is in it."""
        places = [self.settings, self.path / "state", self.path / "data", *self.path.glob(f"{self.log.name}*")]
        return [path for path in places if path.exists() and path.stat().st_mode & 0o077]

    def make_private(self) -> None:
        """A home that the user made keeps its own mode, as it may hold more than intentd."""
        self.state("")
        for path in self.exposed():
            with suppress(OSError):  # it is somebody else's, or mounted read-only; `intentd doctor` tells of it
                path.chmod(path.stat().st_mode & 0o700)

    def lasting_secret(self, name: str, size: int) -> str:
        """A random value, made on first use. Processes that start together get the same one."""
        with self.state(name).open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            os.fchmod(file.fileno(), 0o600)
            if not file.tell() and not os.fstat(file.fileno()).st_size:
                file.write(secrets.token_hex(size))
            file.seek(0)
            return file.read().strip()

    def lock(self, name: str) -> IO[str] | None:
        """Take a lock that lasts until the file is closed or the process dies; None if it is taken."""
        with _own_files():
            file = self.state(name).open("a+")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        return file

    def is_locked(self, name: str) -> bool:
        try:
            with _own_files(), (self.path / "state" / name).open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False

    def daemon_is_running(self) -> bool:
        return self.is_locked("daemon.lock")

    def address(self) -> Address | None:
        """None unless a daemon is running and has said where."""
        try:
            return Address(**json.loads(self.state("daemon.json").read_text())) if self.daemon_is_running() else None
        except FileNotFoundError:
            return None

    def publish(self, address: Address | None) -> None:
        path = self.state("daemon.json")
        path.unlink(missing_ok=True)
        if address is not None:
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(address)))
            draft.replace(path)
