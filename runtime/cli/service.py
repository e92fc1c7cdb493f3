"""`intentd service`: has systemd or launchd keep the daemon, or a worker, running."""

import os
import plistlib
import shlex
import sys
from hashlib import sha256
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from runtime.cli.options import group
from runtime.cli.terminal import say
from runtime.home import Home, SetupError

app = group("Start intentd with the machine.", no_args_is_help=True)

Worker = Annotated[bool, typer.Option("--worker", help="For one more worker, not for the daemon.")]

_INTENTD = (sys.executable, "-P", "-m", "runtime.cli.main")


class Unit(NamedTuple):
    path: Path
    text: str
    start: list[str]
    stop: str


@app.command()
def install(
    worker: Worker = False,
    only_print: Annotated[bool, typer.Option("--print", help="Print the unit, and write nothing.")] = False,
) -> None:
    """Write a systemd or launchd unit for this user and this home, and say how to start it."""
    home = Home.current()
    unit = _unit(home, worker)
    if only_print:
        print(unit.text, end="")
        return
    try:
        home.state("")
        unit.path.parent.mkdir(parents=True, exist_ok=True)
        unit.path.write_text(unit.text, "utf-8")
    except OSError as error:
        raise SetupError(f"{unit.path} cannot be written: {error.strerror}.") from None
    stop_first = ["intentd down"] if home.daemon_is_running() and not worker else []
    say("\n  ".join([f"Wrote {unit.path}. Start it with:", *stop_first, *unit.start]))
    unseen = sorted(name for name in os.environ if name.startswith(("INTENTD_", "ANTHROPIC_")))
    if unseen := [name for name in unseen if name != "INTENTD_HOME"]:
        say(f"The service will not see {', '.join(unseen)}. Put what it needs in {home.settings}.")


@app.command()
def uninstall(worker: Worker = False) -> None:
    """Remove the unit, and say how to stop it. Your data stays."""
    unit = _unit(Home.current(), worker)
    if not unit.path.exists():
        raise SetupError(f"There is no {unit.path}.")
    unit.path.unlink()
    say(f"Removed {unit.path}. If it is running, stop it with:\n  {unit.stop}")


def _unit(home: Home, is_worker: bool) -> Unit:
    return (launchd if sys.platform == "darwin" else systemd)(home, is_worker)


def _name(home: Home, is_worker: bool) -> str:
    own = "" if home == Home.usual() else f"-{sha256(os.fsencode(home.path)).hexdigest()[:8]}"
    return f"intentd{'-worker' * is_worker}{own}"


def _environment(home: Home) -> dict[str, str]:
    """A service's own PATH would lack the programs of MCP servers."""
    return {"INTENTD_HOME": str(home.path), "PATH": os.environ.get("PATH", os.defpath)}


def systemd(home: Home, is_worker: bool) -> Unit:
    def command(*words: str) -> str:
        program, *arguments = (*_INTENTD, *words)
        return " ".join([_quoted(program), *arguments])

    name = _name(home, is_worker)
    lines = [
        "[Unit]",
        f"Description=intentd{' worker' * is_worker}",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        *(f"Environment={_quoted(f'{key}={value}')}" for key, value in _environment(home).items()),
        f"ExecStart={command('worker' if is_worker else 'up')}",
        *([] if is_worker else [f"ExecStop={command('down')}"]),
        "KillMode=mixed",  # its children are its own to stop, once it has handed back their work
        "Restart=on-failure",
        "RestartSec=5",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    start = [
        f"systemctl --user daemon-reload && systemctl --user enable --now {name}",
        "loginctl enable-linger    # so that it runs while you are logged out",
    ]
    return Unit(folder / f"{name}.service", "\n".join([*lines, ""]), start, f"systemctl --user disable --now {name}")


def _quoted(text: str) -> str:
    return '"' + text.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})) + '"'


def launchd(home: Home, is_worker: bool) -> Unit:
    name, domain = _name(home, is_worker), f"gui/{os.getuid()}"
    job = {
        "Label": name,
        "ProgramArguments": [*_INTENTD, *(["worker"] if is_worker else ["up", "--quiet"])],
        "EnvironmentVariables": _environment(home),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardErrorPath": str(home.path / "state" / f"{name}.log"),
    }
    path = Path.home() / "Library/LaunchAgents" / f"{name}.plist"
    start = shlex.join(["launchctl", "bootstrap", domain, str(path)])
    return Unit(path, plistlib.dumps(job).decode(), [start], f"launchctl bootout {domain}/{name}")
