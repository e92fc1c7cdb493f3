"""Runs the benchmarks and prints medians and ratios as Markdown."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import uvloop

from benchmarks import alone, compiling, environments, graphs, procedures, turns
from benchmarks.chart import bar_chart, figure
from benchmarks.subject import intentd
from runtime.embedded import valkey_binary

OURS, OURS_SYNCED = "intentd", "intentd, always"


class Results:
    def __init__(self):
        self.panels = {}
        self.targets = []

    def panel(self, title, values):
        self.panels[title] = values
        print(f"{title}: " + "; ".join(f"{name} {figure(value)}" for name, value in values.items()), flush=True)

    def target(self, what, value, unit, *, at_least=None, at_most=None, beside=""):
        met = value >= at_least if at_least else value <= at_most
        bound = f"≥ {at_least}" if at_least else f"≤ {at_most}"
        self.targets.append(
            f"| {what} | {figure(value)}{unit} | {bound}{unit} | {'met' if met else 'MISSED'} | {beside} |"
        )

    def note(self, what, value, unit, beside):
        self.targets.append(f"| {what} | {figure(value)}{unit} | | | {beside} |")


def graph_workloads(results):
    seconds = {OURS: uvloop.run(graphs.ours("everysec")), OURS_SYNCED: uvloop.run(graphs.ours("always"))}
    seconds |= {name: graphs.peer(name) for name in (*graphs.ON_REDIS, *graphs.SYNCED)}
    results.panel(
        "Chain of 50, ms per hop (less is better)", {name: each["chain"] * 20 for name, each in seconds.items()}
    )
    results.panel("Fan of 500, tasks/s", {name: 502 / each["fan"] for name, each in seconds.items()})
    results.panel(
        "200 five-task graphs at once, tasks/s", {name: 1000 / each["many"] for name, each in seconds.items()}
    )

    def lead(workload, ours, peers):
        return min(seconds[peer][workload] for peer in peers) / seconds[ours][workload]

    results.target("Chain, against the best Redis peer", lead("chain", OURS, graphs.ON_REDIS), "x", at_least=5)
    results.target(
        "Chain with `always`, against LangGraph and DBOS", lead("chain", OURS_SYNCED, graphs.SYNCED), "x", at_least=3
    )
    every = (*graphs.ON_REDIS, *graphs.SYNCED)
    for workload, what, target in (("fan", "Fan", 2), ("many", "200 graphs", 3)):
        synced = f"{figure(lead(workload, OURS_SYNCED, every))}x with `always`"
        results.target(
            f"{what}, against the best peer", lead(workload, OURS, every), "x", at_least=target, beside=synced
        )


def turn_workloads(results):
    bots = {
        OURS: lambda model: intentd("everysec", model),
        OURS_SYNCED: lambda model: intentd("always", model),
        "nanobot": turns.nanobot,
    }
    took = {name: uvloop.run(turns.overhead(start)) * 1000 for name, start in bots.items()}
    results.panel("One turn with an instant model, ms (less is better)", took)
    rate = {name: uvloop.run(turns.throughput(start)) for name, start in bots.items()}
    results.panel("100 conversations, 200 ms model, turns/s", rate)
    for what, target, lead in (
        ("Turn overhead", 10, {name: took["nanobot"] / each for name, each in took.items()}),
        ("100 conversations", 15, {name: each / rate["nanobot"] for name, each in rate.items()}),
    ):
        synced = f"{figure(lead[OURS_SYNCED])}x with `always`"
        results.target(f"{what}, against nanobot", lead[OURS], "x", at_least=target, beside=synced)


def load_workloads(results):
    calm, busy = uvloop.run(alone.hello_under_load())
    beside = f"{figure(calm * 1000)} ms, then {figure(busy * 1000)} ms"
    results.target("Hello during a 10,000-task run, against idle", busy / calm, "x", at_most=3, beside=beside)


def scale_workloads(results):
    for what, workload, size in (
        ("tasks", alone.per_task, 1000),
        ("turns of history", alone.per_turn_of_history, 500),
        ("waiting timers", alone.per_timer, 1000),
    ):
        small, large = uvloop.run(workload(size)), uvloop.run(workload(size * 10))
        for index, (cost, scale, unit) in enumerate((("Time", 1000, "ms"), ("Redis memory", 1, "bytes"))):
            beside = f"{figure(small[index] * scale)}, then {figure(large[index] * scale)} {unit}"
            label = f"{cost} per item, {size * 10:,} {what} against {size:,}"
            results.target(label, large[index] / small[index], "x", at_most=1.3, beside=beside)


def idle_workloads(results):
    megabytes, commands = uvloop.run(alone.idle())
    results.target("Idle daemon with worker, memory", megabytes, " MB", at_most=150)
    results.target("Idle daemon with worker, Redis commands", commands, "/s", at_most=10)
    results.target("Takeover after kill -9, the longest of five", uvloop.run(alone.takeover()), " s", at_most=5)


def compiler_workloads(results):
    results.target("Formalising, building and validating a plan", compiling.slowest_example() * 1000, " ms", at_most=10)


def procedure_workloads(results):
    plain, ahead = procedures.seconds(locate_ahead=False), procedures.seconds(locate_ahead=True)
    for name in procedures.WORKLOADS:
        for index, run in enumerate(("first run", "from its recording")):
            without, with_it = plain[name][index], ahead[name][index]
            beside = f"{figure(without)} s without, {figure(with_it)} s with"
            results.note(f"{name}, {run}: gain by locating ahead", without / with_it, "x", beside)


GROUPS = {
    "graphs": graph_workloads,
    "turns": turn_workloads,
    "load": load_workloads,
    "scale": scale_workloads,
    "idle": idle_workloads,
    "compiler": compiler_workloads,
    "procedures": procedure_workloads,
}


def isolate():
    """Where this user may, go on in a network that has only loopback, so that no peer can call home."""
    if os.environ.get("BENCH_ISOLATED"):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    elif (
        shutil.which("unshare")
        and shutil.which("ip")
        and subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0
    ):
        command = ["unshare", "--net", sys.executable, "-m", "benchmarks", *sys.argv[1:]]
        os.execvpe("unshare", command, os.environ | {"BENCH_ISOLATED": "1"})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--chart", type=Path, help="write the chart to this SVG file")
    arguments = parser.parse_args()
    valkey_binary()
    environments.install()
    isolate()
    results = Results()
    for group in arguments.only:
        before = psutil.cpu_times()
        GROUPS[group](results)
        spent = {name: value - getattr(before, name) for name, value in psutil.cpu_times()._asdict().items()}
        stolen = spent.get("steal", 0) / (spent.get("steal", 0) + spent["user"] + spent["system"])
        print(f"Measured: {group}. The host took away {stolen:.0%} of the processor time wanted.", flush=True)
    print("\n| Workload | Result | Target | | Note |\n|---|---|---|---|---|", *results.targets, sep="\n")
    if arguments.chart:
        arguments.chart.write_text(bar_chart(results.panels))


main()
