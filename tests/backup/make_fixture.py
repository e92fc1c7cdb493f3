"""Writes `formats/N.tar.gz`, a backup with every kind of record: python -m tests.backup.make_fixture

Once a format is released, its file is never made again. `N.json` beside it names what the test looks for.
"""

import gzip
import json
import socket
import tempfile
import time
from datetime import datetime
from pathlib import Path

from intents.compiler.samples import Sample
from runtime.backup.kinds import KINDS, kind_of
from runtime.channels import Place
from runtime.channels.lease import stuck
from runtime.guards.breakers import Breakers
from runtime.guards.options import BreakerOptions
from tests.backup.filling import FAR, Member, do, environment, open_town, with_store
from tests.channels.pigeon import Loft
from tests.channels.town import Town
from tests.support.hubspot_server import HubSpotServer
from tests.support.model_server import ModelServer
from tests.support.site import Site, eventually, task
from workers.changes import command, submit
from workers.format import FORMAT

FOLDER = Path(__file__).with_name("formats")
MARKER = "zebrix"


def fill_the_home(home):
    (home.skills / "tidy").mkdir()
    (home.skills / "tidy/SKILL.md").write_text("---\nname: tidy\ndescription: Tidy a text\n---\nTidy it.\n")
    home.prompts.mkdir()
    (home.prompts / "writer-1.1.0.md").write_text("Write briefly.\n")


def add_the_rarer_records(town, ann):
    site = town.site
    town.ask("stranger", "hello", "I do not know you")
    for number in range(18):
        ann.in_conversation("long").say(f"tell me thing {number}")
    eventually(lambda: site.redis().hget("intentd:chat:summary:long", "exchange"))

    async def add(store):
        await Breakers(store, BreakerOptions()).failed("weather")
        sample = Sample().model_dump_json()
        changes = [
            stuck("chat:pigeon/gone", "It is busy."),
            command("SET", f"intentd:sample:{ann.user}:source", sample, "PX", 300_000),
            command("ZADD", f"intentd:destinations:yes:{ann.user}", round(time.time() * 1000) + 10**9, "digest"),
        ]
        await submit(store, changes)

    with_store(site, add)


def leave_work_under_way(town, ann):
    site = town.site
    town.loft.upset(Place(MARKER), "busy")
    town.say(MARKER, "!" + do("Still to be sent.")[1:])
    eventually(lambda: site.redis().exists("intentd:outbox:pigeon"))
    ann.made["begun"] = site.start(task("write", "probe.write", label="begun", until="never"), user=ann.user)
    eventually(lambda: site.marks("begun"))
    ann.in_conversation("busy").post("take your time", wait=False)
    ann.in_conversation("busy").post(do("Next in line."), wait=False)
    eventually(lambda: site.redis().exists("intentd:reservations"))
    ann.in_conversation("timed").say("set a timer for 3 seconds")
    site.kill()


def put_off_expiry_of_approvals(client):
    """A year is the longest that the settings allow."""
    queue = "arq:queue:turns|turns|"
    for job in client.zrange(queue, 0, -1):
        if job.startswith("expiry:"):
            client.zadd(queue, {job: datetime.fromisoformat(FAR).timestamp() * 1000})


def main(scratch, model, hubspot):
    loft, path = Loft(scratch), FOLDER / f"{FORMAT}.tar.gz"
    with Site(scratch / "home", environment(model, loft, hubspot, MARKER), guarded=True) as site:
        town = Town(open_town(site, model), loft)
        fill_the_home(site.home)
        ann = Member(site, MARKER).fill(town)
        add_the_rarer_records(town, ann)
        leave_work_under_way(town, ann)
        put_off_expiry_of_approvals(site.redis())
        present = {found.kind for key in site.redis().scan_iter() if (found := kind_of(key))}
        lacking = [kind.pattern for kind in KINDS if kind.lasting and kind not in present]
        assert not lacking, f"It lacks these kinds: {lacking}"
        (site.home.path / "state/token").write_text("a-token-for-this-test-alone")
        done = site.cli("backup", path, "--replace")
        assert done.returncode == 0, done.stderr
    text = gzip.decompress(path.read_bytes()).decode(errors="replace")
    for own in (scratch, Path(__file__).parents[2], f"{Path.home()}/", f'"{socket.gethostname()}', "127.0.0.1"):
        assert str(own) not in text, f"{own} is in the backup"
    path.chmod(0o644)
    (FOLDER / f"{FORMAT}.json").write_text(json.dumps({"marker": MARKER, **ann.made}, indent=2) + "\n")
    print(done.stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, HubSpotServer() as hubspot:
        main(Path(folder), model, hubspot)
