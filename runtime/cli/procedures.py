"""`intentd procedure`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from runtime.cli import runs
from runtime.cli.client import Client
from runtime.cli.following import follow
from runtime.cli.options import Json
from runtime.cli.run_tree import MARKS
from runtime.cli.terminal import say, say_json
from runtime.home import SetupError

_STRUCTURED = (".yaml", ".yml", ".json")


def procedure(
    file: Annotated[Path, typer.Argument(help="A procedure, as YAML, JSON, Markdown, CSV or plain text.")],
    data: Annotated[list[str] | None, typer.Option(metavar="K=V", help="A value in place of the file's.")] = None,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="An address in place of the file's.")] = "",
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the reports.")] = Path("reports"),
    fresh: Annotated[bool, typer.Option("--fresh", help="Use the model for every step, not the recording.")] = False,
    unattended: Annotated[bool, typer.Option("--unattended", help="Never ask. So it is without a terminal.")] = False,
    as_json: Json = False,
) -> None:
    """Run a procedure, and write JUnit XML and an HTML report. Exits with 1 if it fails."""
    from runtime.cli.workflow_file import parse_inputs, read_text, read_workflow

    written = read_workflow(file, all_text=True) if file.suffix.lower() in _STRUCTURED else read_text(file)
    body = {
        "procedure": written or "",
        "name": file.stem,
        "url": url,
        "data": {name: str(value) for name, value in parse_inputs(data or [], "--data").items()},
        "fresh": fresh,
        "unattended": unattended or not sys.stdin.isatty(),
        "approve": True,
    }
    client = Client.current()
    client.ensure_daemon()
    run = client.call("POST", "/api/procedures/runs", body)["id"]
    try:
        follow(client, run)
    except KeyboardInterrupt:
        runs.cancel(run)
    report = client.insist("GET", f"/api/procedures/runs/{run}")
    say_json(report) if as_json else say("\n".join(_lines(report)))
    paths = [_save(client, run, out / f"{file.stem}.{kind}") for kind in ("xml", "html")]
    print(f"Reports: {paths[0]}, {paths[1]}", file=sys.stderr)
    raise typer.Exit(0 if report["status"] == "succeeded" else 1)


def _lines(report: dict[str, Any]) -> list[str]:
    lines = []
    for step in report["steps"]:
        is_replayed = step["results"] and not any(each["model_calls"] for each in step["results"])
        notes = [f"{step['seconds']:.1f} s"] if step["seconds"] is not None else []
        notes += ["recorded"] if is_replayed and step["status"] == "succeeded" else []
        notes += ["not verified"] if step["status"] == "succeeded" and not step["expect"] else []
        words = " ".join((step["action"] or step["expect"]).split())
        lines.append(
            f"{MARKS.get(step['status'], '-')} {step['title']}: {words}" + (f"  ({', '.join(notes)})" if notes else "")
        )
        lines += [f"    {step['error']}"] if step["error"] else []
    verdict = {"succeeded": "passed"}.get(report["status"], report["status"])
    tally = f"{report['name']} {verdict} (run {report['id']}, model calls: {report['model_calls']})."
    return [*lines, *filter(None, [report["error"]]), tally]


def _save(client: Client, run: str, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(client.fetch("GET", f"/api/procedures/runs/{run}/report{path.suffix}"))
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}.") from None
    return path
