"""How the terminal chat draws messages, drafts and running workflows."""

import shutil
import sys
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.text import Text

from runtime.cli.run_tree import MARKS
from runtime.cli.terminal import harmless

_STYLES = {
    "succeeded": "green",
    "failed": "red",
    "running": "cyan",
    "waiting": "yellow",
    "uncertain": "yellow",
}


def message(sender: str, text: str) -> str:
    text = harmless(text)
    if sender == "user":
        return _drawn(Text(f"> {text}", style="bold"))
    blocks: list[RenderableType] = []
    prose: list[str] = []
    for block in [*text.split("\n\n"), "✓"]:
        if block.startswith(("✓", "✗")):  # a receipt, worded by code
            if prose:
                blocks += [_markdown("\n\n".join(prose)), Text()]
            blocks += [Text(block, style="green" if block[0] == "✓" else "red"), Text()]
            prose = []
        else:
            prose.append(block)
    return _drawn(Padding(Group(*blocks[:-2]), (0, 0, 0, 2), expand=False))


def live(draft: str, thinking: bool, runs: list[dict[str, Any]], notice: str) -> str:
    """What stands above the prompt and changes in place."""
    parts: list[RenderableType] = []
    for run in runs:
        title = f"{harmless(run['name'])}: {run['done']:,} of {run['total']:,} done"
        parts.append(Text(title + (", waiting for an answer" if run["status"] == "waiting" else ""), style="cyan"))
        tasks = run["tasks"] if run["total"] <= 8 else [task for task in run["tasks"] if task[1] == "running"][:4]
        parts += [
            Text(f"  {MARKS.get(state, '·')} {harmless(name)}", style=_STYLES.get(state, "dim"))
            for name, state in tasks
        ]
    if draft:
        parts.append(_markdown(harmless(draft[-6000:]), style="dim"))
    elif thinking:
        parts.append(Text("…", style="dim"))
    if notice:
        parts.append(Text(notice, style="yellow"))
    lines = _drawn(Padding(Group(*parts), (0, 0, 0, 2), expand=False)).splitlines(keepends=True) if parts else []
    return "".join(lines[-max(shutil.get_terminal_size().lines - 4, 1) :])


def _markdown(text: str, style: str = "none") -> Markdown:
    drawn = Markdown(text, style=style, hyperlinks=False)
    for token in drawn.parsed:
        if token.type == "html_block":  # rich would drop it, and with it whatever the model said inside
            token.type = "code_block"
        for inline in token.children or ():
            # In chat, a new line is meant as one: a poem must not run together.
            inline.type = {"softbreak": "hardbreak", "html_inline": "text"}.get(inline.type, inline.type)
    return drawn


def _drawn(renderable: RenderableType) -> str:
    console = Console(
        width=min(shutil.get_terminal_size().columns - 1, 110),
        force_terminal=sys.__stdout__ is not None and sys.__stdout__.isatty(),
    )
    with console.capture() as captured:
        console.print(renderable)
    return captured.get()
