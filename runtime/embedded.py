"""The Redis server that intentd runs for itself when it is given no URL."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import platformdirs

from runtime.home import Home, SetupError

VALKEY = "9.1.0"
_LOCK = "redis.lock"
_LONGEST_SOCKET_PATH = 100


class EmbeddedServer:
    """The server inherits a lock on its folder, so it is running exactly while that lock is held."""

    def __init__(self, home: Home, binary: str | None = None) -> None:
        self._home = home
        self._binary = binary
        self.socket = _socket_path(home)
        self.url = f"unix://{quote(str(self.socket))}"
        self.log = home.state("redis.log")

    def is_running(self) -> bool:
        return self._home.is_locked(_LOCK)

    def ensure(self) -> None:
        """Start the server unless it is running. Blocks."""
        while not self.is_running():
            binary = named_binary(self._binary) if self._binary else valkey_binary()
            if (lock := self._home.lock(_LOCK)) is None:
                time.sleep(0.01)
                continue
            with lock:
                self._start(binary, lock.fileno())
            while self.is_running() and not self.socket.exists():
                time.sleep(0.005)
            return

    def stop(self) -> bool:
        """Returns whether it was running. Blocks until it has synced and gone."""
        if not self.is_running():
            return False
        pid_file, signalled = self._home.state("redis.pid"), False
        for _ in range(3000):
            if not self.is_running():
                return True
            if not signalled and pid_file.exists() and (pid := pid_file.read_text().strip()):
                os.kill(int(pid), signal.SIGTERM)
                signalled = True
            time.sleep(0.02)
        raise SetupError(f"The Redis server has not stopped after a minute. See {self.log}.")

    def _start(self, binary: str, lock: int) -> None:
        data = self._home.path / "data"
        data.mkdir(mode=0o700, exist_ok=True)
        for stale in (self._home.state("redis.pid"), self.socket):
            stale.unlink(missing_ok=True)
        options = {
            "dir": data,
            "port": 0,
            "unixsocket": self.socket,
            "unixsocketperm": 600,
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
            "daemonize": "yes",
            "pidfile": self._home.state("redis.pid"),
            "logfile": self.log,
            "loglevel": "warning",
        }
        words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        started = subprocess.run(
            [binary, *words],
            pass_fds=[lock],
            umask=0o077,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={"LC_ALL": "C"},  # the server exits on a locale that is not installed
        )
        if started.returncode:
            raise SetupError(f"{binary} did not start: {(started.stderr or started.stdout).strip()[-500:]}")


def valkey_binary() -> str:
    """The pinned server in the user's cache folder, installed on first use."""
    cache = Home(platformdirs.user_cache_path("intentd"))
    prefix = cache.path / f"valkey-{VALKEY}"
    while not (prefix / "installed").exists():
        if (lock := cache.lock("install.lock")) is None:
            time.sleep(0.1)
            continue
        with lock:
            if not (prefix / "installed").exists():
                _install_apart(prefix)
    return str(prefix / "bin" / "valkey-server")


def _install_apart(prefix: Path) -> None:
    # In a process of its own, as the installer's memory would otherwise stay with the daemon.
    print(f"Installing Valkey {VALKEY} from conda-forge into {prefix} ...", file=sys.stderr, flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    done = subprocess.run([sys.executable, "-P", "-m", __name__, str(prefix)], capture_output=True, text=True)
    if not (prefix / "installed").exists():
        cause = done.stderr.strip().rpartition("\n")[2]
        raise SetupError(
            f"Valkey could not be installed: {cause}\n"
            "Set INTENTD_REDIS_SERVER to a redis-server or valkey-server program, or INTENTD_REDIS_URL to a server."
        )


async def install_from_conda_forge(prefix: str, specs: list[str]) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=False)


def named_binary(name: str) -> str:
    if (found := shutil.which(Path(name).expanduser())) is None:
        raise SetupError(
            f"The setting 'redis_server' (INTENTD_REDIS_SERVER) names {name}, which is not a program that can be run."
        )
    return str(found)


def _socket_path(home: Home) -> Path:
    path = home.state("redis.sock")
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    # Not TMPDIR, which can differ between the processes that share this server.
    base = "/tmp" if Path("/tmp").is_dir() else tempfile.gettempdir()
    folder = Path(base, f"intentd-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise SetupError(f"{folder} must be a folder of your own that nobody else can open. Remove it.")
    return folder / f"{sha256(os.fsencode(home.path)).hexdigest()[:16]}.sock"


if __name__ == "__main__":
    asyncio.run(install_from_conda_forge(sys.argv[1], [f"valkey-server =={VALKEY}"]))
    Path(sys.argv[1], "installed").touch()
