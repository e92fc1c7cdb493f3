"""Links, sessions, and what a browser may be made to do."""

import hmac
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from runtime.guards.secrecy import masked
from runtime.home import Home, SetupError
from runtime.settings import load_settings
from tests.channels.pigeon import Loft
from tests.channels.town import Town
from tests.support.site import Site, eventually, task

PUBLIC = "https://bot.example.com"
RULES = 'rules = [{intent = "list.*", user = "pigeon:bound", decision = "deny"}]'


@pytest.fixture(scope="module")
def running_town(tmp_path_factory, model_server):
    loft = Loft(tmp_path_factory.mktemp("loft"))
    env = model_server.as_openai | loft.env(users="bound listed") | {"INTENTD_WEBHOOKS": '{"ping": "s3cret-value"}'}
    with Site(tmp_path_factory.mktemp("town"), env, guarded=True) as site:
        site.home.settings.write_text(RULES)
        yield Town(site.up(), loft)


@pytest.fixture
def town(running_town, model):
    return running_town


@pytest.fixture
def site(town):
    return town.site


def link_in(text):
    return re.search(r"https?://\S+", text)[0]


def token_of(link):
    return link.partition("#")[2]


def redeem(site, link):
    return site.browser().post("/api/session", json={"token": token_of(link)})


def from_chat(town, person):
    return link_in(town.ask(person, "console", "sign-in#"))


def is_in(browser):
    return {200: True, 401: False}[browser.get("/api/session").status_code]


def bare(site, **headers):
    return httpx2.Client(base_url=site.http.base_url, headers=headers, trust_env=False)


def test_a_link_signs_in_once_and_a_preview_does_not_use_it_up(site, label):
    link = site.sign_in_link(label, next="/agents/new?a=b&c")
    assert link.startswith(f"{site.http.base_url}/sign-in?next=/agents/new%3Fa%3Db%26c#")
    assert bare(site).get(link).status_code == 200
    browser = site.signed_in(link=link)
    session = browser.get("/api/session").json()
    user = session.pop("user")
    assert session == {"name": label, "isOwner": False, "conversation": f"default-{user}", "timezone": "UTC"}
    again = redeem(site, link)
    assert again.status_code == 401 and "intentd console" in again.json()["detail"]
    kept = dict(browser.cookies)
    assert browser.delete("/api/session").status_code == 204 and not browser.cookies
    browser.cookies.update(kept)
    assert not is_in(browser)


def test_of_many_who_race_for_a_link_one_gets_in(site):
    link, browsers = site.sign_in_link(), [site.browser() for _ in range(12)]
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda each: each.post("/api/session", json={"token": token_of(link)}), browsers)
    assert sorted(each.status_code for each in answers) == [200] + [401] * 11


def test_only_hashes_are_stored_and_a_token_is_good_for_nothing_else(site, label):
    unused, answer = token_of(site.sign_in_link(label)), redeem(site, site.sign_in_link(label))
    ((name, session),), user = answer.cookies.items(), answer.json()["user"]
    assert all(each in answer.headers["set-cookie"].lower() for each in ("httponly", "samesite=strict", "max-age"))
    stored = str([site.redis().hgetall(key) for key in site.redis().keys(f"intentd:passes:*:{user}")])
    assert stored.count("until") == 2 and not any(each.split("-")[1] in stored for each in (unused, session))
    assert not is_in(bare(site, Cookie=f"{name}={unused}"))
    assert not is_in(bare(site, Cookie=f"{name}={session.replace(user, 'owner')}"))
    assert not is_in(bare(site, Authorization=f"Bearer {session}"))
    assert not is_in(bare(site, Authorization="Bearer wrong", Cookie=f"{name}={session}"))
    assert is_in(bare(site, Authorization="Basic of-a-proxy", Cookie=f"{name}={session}"))
    assert redeem(site, f"#{session}").status_code == 401


def test_links_and_sessions_expire(site, label):
    link, browser = site.sign_in_link(label), site.signed_in(label)
    redis, user = site.redis(), browser.get("/api/session").json()["user"]
    for kind, seconds in (("signin", 600), ("session", 30 * 86400)):
        key = f"intentd:passes:{kind}:{user}"
        assert seconds - 60 < redis.ttl(key) <= seconds
        for digest, held in redis.hgetall(key).items():
            redis.hset(key, digest, re.sub(r"\d{13}(?=})", lambda at, s=seconds: str(int(at[0]) - s * 1000), held))
    assert not is_in(browser) and redeem(site, link).status_code == 401


def test_only_the_latest_fifty_links_are_kept(site, label):
    links = [site.sign_in_link(label) for _ in range(60)]
    user = redeem(site, links[-1]).json()["user"]
    assert site.redis().hlen(f"intentd:passes:signin:{user}") == 49 and redeem(site, links[0]).status_code == 401


@pytest.mark.parametrize(
    "body", [{"next": "//example.com"}, {"next": "https://example.com"}, {"next": "/\\a"}, {"user": "pigeon:nobody"}]
)
def test_no_link_is_made_that_leads_elsewhere_or_lets_a_stranger_in(site, body):
    assert site.http.post("/api/sign-in-links", json=body).status_code == 422


def test_the_owners_cookie_makes_no_links(site):
    browser = site.signed_in()
    assert browser.get("/api/undelivered").status_code == 200
    assert browser.post("/api/sign-in-links", json={}).status_code == 403


def test_a_cookie_changes_nothing_unless_the_pages_ask(site, label):
    own, cookies = str(site.http.base_url), site.signed_in(label).cookies
    mark = {"X-Intentd": "1"}

    def status(method, headers):
        client = bare(site, **headers)
        client.cookies = cookies
        return client.request(
            method, "/api/runs", json={"workflow": {"tasks": [task("a", "data.value", value=1)]}}
        ).status_code

    for elsewhere in (
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": f"{own}.example.com"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Origin": own},
    ):
        assert status("POST", mark | elsewhere) == status("GET", elsewhere) == 403
        link = site.sign_in_link(label)
        assert bare(site, **elsewhere).post("/api/session", json={"token": token_of(link)}).status_code == 403
    assert status("POST", mark) == status("POST", {"Origin": own}) == 403
    assert status("POST", mark | {"Origin": own}) == status("POST", mark | {"Sec-Fetch-Site": "same-origin"}) == 202
    assert status("GET", {}) == status("GET", {"Sec-Fetch-Site": "none"}) == 200


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", "[", "192.0.2.1"])
def test_a_foreign_host_is_refused_except_to_programs(site, host):
    browser, named = site.signed_in(), {"Host": host}
    for answer in (browser.get(path, headers=named) for path in ("/", "/api/session", "/openapi.json")):
        assert answer.status_code == 421 and "INTENTD_PUBLIC_URL" in answer.json()["detail"]
    assert site.http.get("/api/status", headers=named).status_code == 200
    assert bare(site, **named).get("/health").status_code == 200
    signed = {"X-Hub-Signature-256": "sha256=" + hmac.digest(b"s3cret-value", b"{}", "sha256").hex()}
    assert bare(site, **named).post("/hooks/ping", content=b"{}", headers=signed).status_code == 202


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:80"])
def test_a_tunnel_is_no_foreign_host(site, host):
    assert bare(site, Host=host).get("/").status_code == 200


def test_every_answer_has_the_security_headers(site):
    pages = [bare(site).get(path) for path in ("/", "/docs", "/health")]
    api = [bare(site).get("/api/runs"), site.http.get("/api/runs"), site.http.get("/api/nothing")]
    assert [each.status_code for each in pages + api] == [200, 404, 200, 401, 200, 404]
    for headers in (each.headers for each in pages + api):
        assert (headers["x-content-type-options"], headers["referrer-policy"]) == ("nosniff", "no-referrer")
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert all(each.headers["content-security-policy"].startswith("default-src 'self';") for each in pages)
    assert all(each.headers["cache-control"] == "no-store" for each in api)


@pytest.mark.parametrize("name", ["a.html", "a.svg", "a.xhtml", "a.js", "a.mjs", "a.css", "a.xml"])
def test_a_file_is_never_a_page_or_a_script(site, name):
    run = site.run(task("f", "chat.send_file", name=name, content="<script>1</script>"))
    headers = site.http.get(f"/api/files/{run['tasks']['f']['output']['file']}").headers
    assert headers["content-type"] == "application/octet-stream" and "sandbox" in headers["content-security-policy"]
    assert headers["content-disposition"].startswith("attachment")


def test_a_link_from_chat_reaches_no_model_log_or_audit(town, site, model):
    link = from_chat(town, person := town.member())
    secret = token_of(link).split("-")[1]
    town.ask(person, "and how are you today", "Hello.")
    town.ask(person, f"is {link} safe to open", "Hello.")
    assert "/sign-in#[secret]" in model.calls[-1].last and not any("your link" in each.raw for each in model.calls)
    audit = site.http.get("/api/audit?limit=1000").text
    assert "user.sign_in" in audit
    assert secret not in audit + site.daemon.output.read_text() + masked(link) + str([each.raw for each in model.calls])
    assert redeem(site, link).json()["isOwner"] is False


def test_a_link_from_a_platform_cannot_be_read_over_http(town, site):
    link = from_chat(town, town.member())
    [asking] = site.http.get("/api/audit?intent=user.sign_in&limit=1").json()["entries"]
    address = f"/api/conversations/{asking['conversation']}"
    reply = site.http.get(f"{address}/messages").json()["messages"][-1]
    with site.http.stream("GET", f"{address}/events?after=0-0") as stream:
        event = next(line for line in stream.iter_lines() if "sign-in#" in line)
    for text in (reply["text"], event, site.http.get(f"/api/turns/{reply['turn']}").text):
        assert "/sign-in#[secret]" in text
    assert redeem(site, link).status_code == 200


def test_no_link_is_said_where_others_could_read_it(town, site, label):
    person = town.member()
    assert "sign-in#" not in town.ask(person, "console", "direct chat", "lobby")
    chat = site.chat(label)
    link = link_in(chat.say("/console"))
    assert "direct chat" in chat.as_user(f"{label}-2").say("/console")
    assert redeem(site, link).status_code == 401
    run = site.run({"id": "a", "role": "console", "description": "link"})
    assert run["status"] == "failed" and "sign-in#" not in json.dumps(run)
    assert "dry run" in site.cli("try", "/console").stdout


@pytest.mark.parametrize("way", ["brought in", "named after them"])
def test_only_its_user_and_the_owner_can_read_a_link_in_a_conversation(site, label, way):
    asker, other = site.signed_in(label), site.signed_in(f"{label}-2")
    conversation = label if way == "brought in" else other.get("/api/session").json()["conversation"]
    address = f"/api/conversations/{conversation}"

    def say(user, text):
        return site.http.post("/api/messages", json={"text": text, "user": user, "conversation": conversation}).json()

    def read_by(client):
        with client.stream("GET", f"{address}/events?after=0-0") as stream:
            event = next(line for line in stream.iter_lines() if "sign-in#" in line)
        return event, client.get(f"{address}/messages").text

    link = link_in(say(label, "/console")["reply"])
    say(label, f"is {link} safe to open")
    if way == "brought in":
        say(f"{label}-2", "/help")
    assert all("/sign-in#[secret]" in text and token_of(link) not in text for text in read_by(other))
    assert all(link in text for client in (asker, site.http) for text in read_by(client))


def test_sessions_end_when_their_member_is_removed_or_linked_away(town, site):
    gone, moved, staying = town.member(), town.member(), town.member()
    links = [from_chat(town, each) for each in (gone, moved)]
    browsers = [site.signed_in(f"pigeon:{each}") for each in (gone, moved, staying)]
    by_id = [site.signed_in(each.get("/api/session").json()["user"]) for each in browsers]
    site.chat().say(f"/users remove pigeon:{gone}")
    code = re.search(r"link (\w+)", town.ask(staying, "link", "Within 10 minutes"))[1]
    town.ask(moved, f"link {code}", "Linked")
    assert list(map(is_in, browsers + by_id)) == [False, False, True] * 2
    assert [redeem(site, each).status_code for each in links] == [401, 401]
    assert site.signed_in(f"pigeon:{moved}").get("/api/session").json() == browsers[2].get("/api/session").json()


def test_a_rule_for_a_linked_account_holds_in_the_browser(town, site):
    code = re.search(r"link (\w+)", town.ask(person := town.member(), "link", "Within 10 minutes"))[1]
    town.ask("bound", f"link {code}", "Linked")
    browser, adding = site.signed_in(link=from_chat(town, person)), task("a", "list.add", name="a", items=["tea"])
    assert "not allowed" in browser.post("/api/messages", json={"text": "add tea to my shopping list"}).json()["reply"]
    assert "not allowed" in browser.post("/api/runs", json={"workflow": {"tasks": [adding]}}).json()["detail"]


@pytest.mark.parametrize("way", ["browser", "chat", "command"])
def test_signing_out_everywhere(site, label, way):
    browsers, link, other = [site.signed_in(label), site.signed_in(label)], site.sign_in_link(label), site.signed_in()
    if way == "browser":
        assert browsers[0].delete("/api/sessions").status_code == 204
    elif way == "chat":
        assert site.chat(label).say("/console sign out").startswith("✓")
    else:
        assert "Signed" in site.cli("console", "--sign-out", "--user", label).stdout
    assert not any(map(is_in, browsers)) and redeem(site, link).status_code == 401 and is_in(other)


def test_a_stream_or_a_wait_does_not_outlive_its_session(site, label):
    browser = site.signed_in(label)
    own = browser.get("/api/session").json()["conversation"]
    slow = {"workflow": {"tasks": [task("a", "probe.read", label=label, until=label)]}}
    with browser.stream("GET", f"/api/conversations/{own}/events") as stream, ThreadPoolExecutor() as pool:
        waiting = pool.submit(browser.post, "/api/runs?wait=30", json=slow)
        eventually(lambda: site.marks(label))
        site.http.delete("/api/sessions", params={"user": label})
        time.sleep(2.1)  # a session is trusted for two seconds after it was last checked
        (site.home.path / label).touch()
        assert waiting.result().status_code == 401
        site.http.post("/api/messages", json={"text": "said afterwards", "user": label})
        assert b"afterwards" not in stream.read()
    assert "Traceback" not in site.daemon.output.read_text()


def test_the_command_starts_the_daemon_and_opens_only_the_owners_link(new_site, site, tmp_path):
    fresh, opener, opened = new_site(probes=False), tmp_path / "browser", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    opener.chmod(0o700)
    owners, members = (fresh.cli("console", *flags, env={"BROWSER": str(opener)}) for flags in ([], ["--user", "ada"]))
    assert opened.read_text() == owners.stdout and "as ada" in members.stderr
    browser = site.signed_in()
    there = f"{fresh.home.address().url}/api/session"
    del browser.headers["Origin"]
    assert browser.post(there, json={"token": token_of(members.stdout)}).json()["name"] == "ada"
    assert browser.get(there).json()["name"] == "ada" and browser.get("/api/session").json()["isOwner"]


def test_behind_a_proxy_with_a_worker_elsewhere_and_through_a_restart(new_site, tmp_path):
    loft, public = Loft(tmp_path), {"INTENTD_PUBLIC_URL": "https://Bot.Example.com:443/"}
    site = new_site(probes=False).up("--no-worker", env=public | loft.env(users="kept dropped"))
    site.worker()  # which is told no address
    cookies = []
    for person in ("kept", "dropped"):
        link = from_chat(Town(site, loft), person)
        assert link.startswith(f"{PUBLIC}/sign-in#")
        answer = bare(site, Host="bot.example.com", Origin=PUBLIC).post("/api/session", json={"token": token_of(link)})
        cookie, _, attributes = answer.headers["set-cookie"].partition(";")
        assert cookie.startswith("__Host-") and "Secure" in attributes
        cookies.append(cookie)
    site.kill()
    site.up("--no-worker", env=public | loft.env(users="kept"))
    assert [is_in(bare(site, Cookie=each, Origin=PUBLIC)) for each in cookies] == [True, False]


@pytest.mark.parametrize(
    "url", ["example.com", "https://", "https://a.example/bot", "https://a:b@a.example", "http://a b", "http://a?b"]
)
def test_a_public_url_that_cannot_work_is_refused(tmp_path, monkeypatch, url):
    monkeypatch.setenv("INTENTD_PUBLIC_URL", url)
    with pytest.raises(SetupError, match="INTENTD_PUBLIC_URL"):
        load_settings(Home(tmp_path))
