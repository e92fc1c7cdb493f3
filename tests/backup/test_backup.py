import gzip
import io
import json
import os
import shutil
import stat
import tarfile
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from runtime.backup import archive
from runtime.backup.kinds import is_lasting
from runtime.backup.values import Part
from runtime.embedded import EmbeddedServer
from tests.backup.looking import client_of, everything
from tests.support.servers import RedisServer
from tests.support.site import Site, eventually, outputs, task

ALL_BYTES = bytes(range(256)) + "é😀".encode() + b"\xed\xa0\x80"
FAR_MS = 7_000_000_000_000
OTHERS = {"cart:7": b"x", "arq:job:task:1": b"\x80\x04pickled", "arq:queue:theirs": b"y", "arq:result:1": b"z"}


def succeeds(site, *arguments):
    done = site.cli(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(site, *arguments):
    done = site.cli(*arguments)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def lasting(site):
    return {key: value for key, value in everything(site).items() if is_lasting(key) and key not in OTHERS}


def files_of(site):
    found = (path for path in site.home.path.rglob("*") if path.is_file())
    return {str(path.relative_to(site.home.path)): path.read_bytes() for path in found}


def fill_with_every_type(client):
    client.set(b"intentd:odd:" + ALL_BYTES, ALL_BYTES, pxat=FAR_MS)
    client.set("intentd:odd:empty", "")
    client.hset("intentd:odd:hash", mapping={ALL_BYTES: ALL_BYTES, **dict.fromkeys(range(700), "x" * 3000)})
    client.rpush("intentd:odd:list", *[ALL_BYTES, 1, 1] * 150)
    client.sadd("intentd:odd:set", ALL_BYTES, *range(700))
    client.zadd("intentd:odd:zset", {ALL_BYTES: 3 + 1.8e12 / 1e14, "end": float("inf"), **{n: n for n in range(700)}})
    for number in range(1, 450):
        client.xadd("intentd:odd:stream", {"b": ALL_BYTES, "a": number}, id=f"5-{number}")
    client.xdel("intentd:odd:stream", "5-449")
    client.xadd("intentd:odd:drained", {"a": 1}, id="9-9", maxlen=0, approximate=False)
    client.pexpireat("intentd:odd:stream", FAR_MS)


@pytest.fixture
def outside(tmp_path):
    """The system's Redis where there is one, since it cannot read what the embedded Valkey dumps."""
    server = RedisServer(tmp_path / "server")
    server.command[0] = shutil.which("redis-server") or server.command[0]
    with server:
        yield server


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "backup.tar.gz"
    with Site(tmp_path_factory.mktemp("first")) as site:
        site.home.settings.write_text("browsers = 2\n")
        site.up().chat().say("add milk to my shopping list")
        (site.home.files / "note.txt").write_text("Saved.")
        succeeds(site, "backup", path)
    return path


def test_it_moves_from_the_embedded_server_to_a_shared_one_and_back(new_site, outside, tmp_path):
    first = new_site().up()
    first.home.settings.write_text("# Mine\nbrowsers = 2\n[budgets.day]\ndollars = 3\n")
    script = first.home.skills / "dust/run é.sh"
    script.parent.mkdir()
    script.write_bytes(ALL_BYTES)
    script.chmod(0o750)
    (first.home.files / os.fsdecode(b"caf\xe9.txt")).write_text("Latin")
    (first.home.files / "note.txt").write_text("A note.")
    (first.home.files / "link").symlink_to(first.home.log)
    tasks = task("ask", "ask", question="Ready?"), task("note", "files.read_text", path="note.txt")
    run = first.start(*tasks, dependencies=[{"source": "ask", "target": "note"}], conversation="default")
    first.until_task(run, "ask", "waiting")
    fill_with_every_type(client_of(first))
    said = succeeds(first, "backup", tmp_path / "one")
    assert "files/link" in said and stat.S_IMODE((tmp_path / "one").stat().st_mode) == 0o600
    assert {path.name for path in tmp_path.iterdir()} == {"one", "server"}

    second = new_site(probes=False)
    second.home.settings.write_text(f'redis_url = "{outside.url}"\n')
    shared = redis.Redis.from_url(outside.url)
    shared.mset(OTHERS)
    assert "1 unfinished run" in succeeds(second, "restore", tmp_path / "one")
    own = {"browsers": 2, "budgets": {"day": {"dollars": 3}}}
    assert tomllib.loads(second.home.settings.read_text()) == own | {"redis_url": outside.url}
    succeeds(second, "backup", tmp_path / "two")
    succeeds(second, "restore", tmp_path / "two", "--replace")
    second.env["INTENTD_REDIS_URL"] = outside.url
    assert lasting(second) == lasting(first) and shared.mget(OTHERS) == list(OTHERS.values())

    third = new_site(probes=False)
    succeeds(third, "restore", tmp_path / "two")
    assert tomllib.loads(third.home.settings.read_text()) == own and "# Mine" in third.home.settings.read_text()
    assert not EmbeddedServer(third.home).is_running()
    kept = {name: data for name, data in files_of(first).items() if name.startswith(("files/", "skills/"))}
    assert kept.items() - files_of(third).items() == {("files/link", kept["files/link"])}
    assert stat.S_IMODE((third.home.skills / "dust/run é.sh").stat().st_mode) == 0o750
    third.up()
    assert lasting(third) == lasting(first) and not client_of(third).exists(*OTHERS)
    for name, last in (("stream", b"5-449"), ("drained", b"9-9")):
        assert client_of(third).xinfo_stream(f"intentd:odd:{name}")["last-generated-id"] == last
    assert third.home.address().token == first.home.address().token
    succeeds(third, "send", "/answer yes")
    assert "A note." in str(outputs(third.finish(run))["note"])


def test_a_store_that_never_rests_is_saved_as_it_was_at_one_instant(new_site, outside, tmp_path):
    site, stop = new_site({"INTENTD_REDIS_URL": outside.url}), threading.Event()
    client = client_of(site)
    client.mset({"intentd:format": 1, "intentd:odd:0": 0} | {f"intentd:still:{n}": n for n in range(3000)})

    def count_on():
        """Each step removes one key, makes another, and changes two more."""
        for step in range(1, 200_000):
            together = client.pipeline().rename(f"intentd:odd:{step - 1}", f"intentd:odd:{step}")
            together.incr("intentd:a").incr("intentd:z").execute()
            if stop.is_set():
                break

    with ThreadPoolExecutor() as pool:
        counting = pool.submit(count_on)
        try:
            succeeds(site, "backup", tmp_path / "busy")
        finally:
            stop.set()
    counting.result()
    with (tmp_path / "busy").open("rb") as file:
        found = {each.key: each.items[0][0] for each in archive.contents(file) if isinstance(each, Part)}
    assert 0 < int(step := found["intentd:a"]) < int(client.get("intentd:a")) and found["intentd:z"] == step
    assert [key for key in found if ":odd:" in key] == [f"intentd:odd:{step}"] and len(found) == 3004


def test_a_write_that_had_begun_is_uncertain_and_sessions_are_over(new_site, tmp_path, label):
    first = new_site().up()
    run = first.start(task("send", "probe.write", label=label, until="never"))
    eventually(lambda: first.marks(label))
    assert first.signed_in() and first.redis().keys("intentd:passes:*")
    succeeds(first, "backup", tmp_path / "b")
    first.kill()
    second = new_site(probes=False)
    succeeds(second, "restore", tmp_path / "b")
    second.up().until_task(run, "send", "uncertain")
    assert not second.marks(label) and not second.redis().keys("intentd:passes:*")


def repacked(path, change):
    """A file that is sound, with other members."""
    with tarfile.open(path) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        for name, data in (members | change(members)).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def test_a_bad_file_is_refused_before_anything_changes(new_site, saved, tmp_path):
    whole, site = saved.read_bytes(), new_site()
    (tmp_path / "elsewhere").mkdir()
    site.home.skills.mkdir()
    (site.home.skills / "out").symlink_to(tmp_path / "elsewhere")

    def adding(name, data=b"x"):
        return repacked(saved, lambda _: {name: data})

    newer = {"backup.json": json.dumps({"format": 2}).encode()}
    bad = [
        ("newer intentd (format 2", repacked(saved, lambda _: newer)),
        ("damaged", b""),
        ("damaged", gzip.compress(b"Some other file.")),
        ("damaged", whole[: len(whole) // 2]),
        ("damaged", whole[:-3]),
        ("damaged", whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:]),
        ("keys are missing", adding("store/0.jsonl", b"")),
        ("does not belong", adding("store/9.jsonl", b'["cart:7", "string", null, [["x", null]]]\n')),
        *(("outside the home", adding(f"home/{name}")) for name in ("files/../../x", "skills/out/x", "data/x")),
        ("outside the home", adding(f"home/{tmp_path}/elsewhere/x")),
    ]
    before = files_of(site)
    for cause, content in bad:
        (tmp_path / "bad").write_bytes(content)
        assert cause in refusal(site, "restore", tmp_path / "bad", "--replace")
    assert files_of(site) == before and not any((tmp_path / "elsewhere").iterdir())
    assert "No such file" in refusal(site, "restore", tmp_path / "missing")


def test_a_store_in_use_is_refused_and_data_is_only_replaced_when_told(new_site, saved, outside):
    env = {"INTENTD_REDIS_URL": outside.url}
    site, other = new_site(env), new_site(env)
    site.home.files.mkdir()
    (note := site.home.files / "note.txt").write_text("Newer.")
    site.home.settings.write_text("browsers = 3\n")
    assert "intentd.toml, files/note.txt" in refusal(site, "restore", saved)
    other.up("--no-worker").chat().post("add eggs to my shopping list", wait=False)
    assert "intentd down" in refusal(other, "restore", saved, "--replace")
    assert "using the store" in refusal(site, "restore", saved, "--replace")
    other.kill()
    worker = other.worker()
    assert "using the store" in refusal(site, "restore", saved, "--replace")
    worker.kill()
    worker.wait()
    assert "already holds data" in refusal(site, "restore", saved) and note.read_text() == "Newer."
    succeeds(site, "restore", saved, "--replace")
    shown = site.up().chat().say("show my shopping list")
    assert note.read_text() == "Saved." and "milk" in shown and "eggs" not in str(everything(site))


def test_nothing_starts_on_a_restore_that_broke_off(new_site, saved, outside):
    site = new_site({"INTENTD_REDIS_URL": outside.url})
    outside.call("ACL", "SETUSER", "default", "-xadd")
    assert "no permissions" in refusal(site, "restore", saved)
    outside.call("ACL", "SETUSER", "default", "+xadd")
    assert "has not finished" in refusal(site, "up") and "has not finished" in refusal(site, "backup", saved.parent)
    succeeds(site, "restore", saved, "--replace")
    assert "milk" in site.up().chat().say("show my shopping list")


def test_a_backup_overwrites_nothing_unasked_and_is_not_made_of_nothing(new_site, saved, tmp_path):
    site, target = new_site(), tmp_path / "b"
    assert "Nothing is stored" in refusal(site, "backup", target) and not any(tmp_path.iterdir())
    succeeds(site, "restore", saved)
    target.write_text("Older.")
    assert "--replace" in refusal(site, "backup", target) and target.read_text() == "Older."
    assert "own files" in refusal(site, "backup", site.home.files)
    assert "no folder" in refusal(site, "backup", tmp_path / "missing/b")
    succeeds(site, "backup", target, "--replace")
    assert tarfile.is_tarfile(target) and not EmbeddedServer(site.home).is_running()


@pytest.mark.parametrize(("flags", "is_there"), [((), False), (("--keep-expired",), True)])
def test_what_has_expired_since_comes_back_only_when_asked_for(new_site, outside, tmp_path, flags, is_there):
    with (tmp_path / "old").open("wb") as file, archive.writing(file) as writer:
        part = Part("intentd:odd", "string", 61_000, [("x", None)])
        writer.add_store(archive.Manifest(format=1, intentd="0", at=1000, keys=1), [json.dumps(part)])
    succeeds(new_site({"INTENTD_REDIS_URL": outside.url}), "restore", tmp_path / "old", *flags)
    assert (0 < outside.call("PTTL", "intentd:odd") <= 60_000) == is_there
