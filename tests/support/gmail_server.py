"""Gmail's routes. As there, a search matches whole words, and a list gives only ids."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import defaultdict
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.utils import getaddresses, parsedate_to_datetime
from secrets import token_hex
from time import time

from aiohttp import web

from tests.support.google_server import GoogleError, GoogleServer

_SYSTEM_LABELS = ("INBOX", "SENT", "DRAFT", "SPAM", "TRASH", "UNREAD")
_TERM = re.compile(r'-?is:unread|(?:after|before):\d+|(?:(?:from|to|subject):)?"[^"\r\n]*"|OR|[()]')


@dataclass
class Stored:
    id: str
    mail: object
    seconds: int
    labels: set


class GmailServer(GoogleServer):
    def __init__(self):
        super().__init__()
        self.mails, self.sent, self.requests = defaultdict(list), defaultdict(list), defaultdict(list)
        self.page_size = 500
        """Gmail may give fewer than were asked for."""
        self.failures = defaultdict(list)
        """By account, the GoogleErrors for its next requests. None lets one pass."""

    @property
    def as_services(self):
        return super().as_services | {"INTENTD_GMAIL_URL": f"{self.url}/gmail/v1"}

    def add(self, account, *mails, folder="INBOX", is_unread=True):
        for raw in mails:
            mail = message_from_bytes(raw, policy=policy.default)
            seconds = int(parsedate_to_datetime(mail["Date"]).timestamp() if mail["Date"] else time())
            labels = {_label_id(folder), *["UNREAD"] * is_unread}
            self.mails[account].append(Stored(token_hex(8), mail, seconds, labels))

    def empty(self, account):
        self.mails[account].clear()

    def sent_by(self, address):
        """The recipients and the parsed mail of each."""
        return self.sent[address]

    def routes(self, app):
        super().routes(app)
        mine = "/gmail/v1/users/me"
        app.router.add_get(f"{mine}/profile", self._profile)
        app.router.add_get(f"{mine}/labels", self._labels)
        app.router.add_get(f"{mine}/messages", self._list)
        app.router.add_post(f"{mine}/messages/send", self._send)
        app.router.add_post(f"/upload{mine}/messages/send", self._upload)
        app.router.add_get(f"{mine}/messages/{{id}}", self._get)
        app.router.add_get(f"{mine}/messages/{{id}}/attachments/{{attachment}}", self._attachment)

    def _caller(self, request, scope="gmail.readonly"):
        account = self.account_of(request, scope)
        self.requests[account].append(request.rel_url)
        if self.failures[account] and (failure := self.failures[account].pop(0)):
            raise failure
        return account

    def _label_ids(self, account):
        return sorted({*_SYSTEM_LABELS, *(label for each in self.mails[account] for label in each.labels)})

    def _stored(self, request):
        for each in self.mails[self._caller(request)]:
            if each.id == request.match_info["id"]:
                return each
        raise GoogleError(404, "Requested entity was not found.")

    async def _profile(self, request):
        return web.json_response({"emailAddress": self._caller(request)})

    async def _labels(self, request):
        ids = self._label_ids(self._caller(request))
        return web.json_response({"labels": [{"id": each, "name": each.removeprefix("Label_")} for each in ids]})

    async def _list(self, request):
        account, query = self._caller(request), request.query
        labels = set(query.getall("labelIds", ()))
        if not labels <= set(self._label_ids(account)):
            raise GoogleError(400, "Invalid label")
        hidden = set() if query.get("includeSpamTrash") == "true" else {"SPAM", "TRASH"}
        if _TERM.sub("", text := query.get("q", "")).strip(" "):
            raise GoogleError(400, f"The stand-in knows no such search: {text}")
        found = [each for each in self.mails[account] if labels <= each.labels and not hidden & each.labels]
        found = [each for each in reversed(found) if _fits(each, iter(_TERM.findall(text)))]
        found.sort(key=lambda each: -each.seconds)
        start = int(query.get("pageToken", 0))
        end = start + min(int(query.get("maxResults", 100)), self.page_size)
        page = {"messages": [{"id": each.id, "threadId": each.id} for each in found[start:end]]}
        page["nextPageToken"] = str(end) if end < len(found) else ""
        return web.json_response({name: value for name, value in page.items() if value})

    async def _get(self, request):
        stored = self._stored(request)
        payload = _payload(stored.mail, "")
        if request.query.get("format") == "metadata":
            wanted = [name.lower() for name in request.query.getall("metadataHeaders")]
            payload = {"headers": [each for each in payload["headers"] if each["name"].lower() in wanted]}
        answer = {"id": stored.id, "labelIds": sorted(stored.labels), "internalDate": str(stored.seconds * 1000)}
        return web.json_response(answer | {"payload": payload})

    async def _attachment(self, request):
        part = self._stored(request).mail
        for index in filter(None, request.match_info["attachment"].partition("-")[2].split(".")):
            part = part.get_payload(int(index))
        return web.json_response({"size": len(data := _data(part)), "data": _encoded(data)})

    async def _send(self, request):
        if len(await request.read()) > 2**20:  # the lowest of the limits that its users report
            raise GoogleError(400, "Request payload size exceeds the limit: 1048576 bytes.")
        return self._take(request, urlsafe_b64decode((await request.json())["raw"]))

    async def _upload(self, request):
        if request.query.get("uploadType") != "media" or not request.content_type.startswith("message/"):
            raise GoogleError(400, "The stand-in takes only a simple upload of a message.")
        return self._take(request, await request.read())

    def _take(self, request, raw):
        account, mail = self._caller(request, "gmail.send"), message_from_bytes(raw, policy=policy.default)
        headers = [value for name in ("To", "Cc", "Bcc") for value in mail.get_all(name, ())]
        if not (recipients := [address for _, address in getaddresses(headers)]):
            raise GoogleError(400, "Recipient address required")
        self.sent[account].append((recipients, mail))
        return web.json_response({"id": token_hex(8), "labelIds": ["SENT"]})


def _label_id(name):
    return name if name in _SYSTEM_LABELS else f"Label_{name}"


def _fits(stored, terms):
    """Reads up to the closing bracket. OR binds more tightly than a space."""
    verdicts, is_choice = [], False
    for term in terms:
        if term == ")":
            break
        if term != "OR":
            holds = _fits(stored, terms) if term == "(" else _holds(stored, term)
            verdicts.append((verdicts.pop() or holds) if is_choice else holds)
        is_choice = term == "OR"
    return all(verdicts)


def _holds(stored, term):
    field, _, value = ("", "", term) if term.startswith('"') else term.partition(":")
    if value == "unread":
        return ("UNREAD" in stored.labels) == (field == "is")
    if field in ("after", "before"):
        return stored.seconds > int(value) if field == "after" else stored.seconds < int(value)
    texts = [part.get_content() for part in stored.mail.walk() if not field and part.get_content_maintype() == "text"]
    text = " ".join([str(stored.mail[field or "subject"]), *texts])
    return re.search(rf"(?<!\w){re.escape(value[1:-1])}(?!\w)", text, re.IGNORECASE) is not None


def _payload(part, part_id):
    headers = [
        (name, value.encode(errors="surrogateescape").decode(errors="replace")) for name, value in part.raw_items()
    ]
    payload = {"partId": part_id, "mimeType": part.get_content_type(), "filename": part.get_filename("")}
    payload["headers"] = [{"name": name, "value": re.sub(r"\r?\n", "", value)} for name, value in headers]
    if part.is_multipart():
        payload["parts"] = [_payload(each, f"{part_id}.{n}".lstrip(".")) for n, each in enumerate(part.get_payload())]
    if part.get_content_maintype() == "multipart":
        return payload | {"body": {"size": 0}}
    data = _data(part)
    is_apart = payload["filename"] or part.get_content_maintype() != "text"
    # An attachment's id differs from one answer to the next.
    held = {"attachmentId": f"{token_hex(8)}-{part_id}"} if is_apart else {"data": _encoded(data)}
    return payload | {"body": {"size": len(data), **held}}


def _data(part):
    return part.get_payload(0).as_bytes() if part.is_multipart() else part.get_payload(decode=True)


def _encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")
