"""A small MCP server of the 2025 protocol: over standard input and output, or over HTTP if given a port.

It notes each start and call in calls.txt, in the current folder.
"""

import json
import os
import signal
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TEXT = {"type": "string"}
LONG = "a tool/with " + "a very long name " * 5
SCHEMAS = {
    "echo": {
        "properties": {"text": TEXT, "type": {"enum": ["a", "b"]}, "max-count": {"type": "integer", "minimum": 1}},
        "required": ["text"],
    },
    "store": {"properties": {"text": TEXT, "type": TEXT}},
    **{name: {"properties": {}} for name in ("about", "picture", "refuse", "die", "grow", LONG)},
}


def note(**entry):
    with Path("calls.txt").open("a") as file:
        print(json.dumps(entry), file=file)


def text(words, **more):
    return {"content": [{"type": "text", "text": words}], **more}


def call(name, arguments, notify):
    note(tool=name, arguments=arguments)
    if name == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "grow":
        SCHEMAS["grown"] = {}
        notify({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
    return {
        "echo": text(json.dumps(arguments), structuredContent=arguments),
        "about": text("", structuredContent={"pid": os.getpid(), "env": dict(os.environ)}),
        "picture": {"content": [{"type": "image", "mimeType": "image/png", "data": "+/8="}]},
        "refuse": text(f"The key {os.environ.get('KEY')} has expired.", isError=True),
    }.get(name, text(f"did {name}"))


def answer(request, notify):
    params, reply = request.get("params", {}), {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] == "initialize":
        about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "small", "version": "1"}}
        return reply | {"result": about | {"capabilities": {"tools": {"listChanged": True}}}}
    if request["method"] == "tools/list":
        start, hints = int(params.get("cursor", 0)), {"readOnlyHint": True}
        page = [
            {"name": name, "description": "One.\nTwo.", "inputSchema": {"type": "object"} | part, "annotations": hints}
            for name, part in list(SCHEMAS.items())[start : start + 3]
        ]
        return reply | {"result": {"tools": page} | ({"nextCursor": str(start + 3)} if page else {})}
    if request["method"] == "tools/call":
        return reply | {"result": call(params["name"], params.get("arguments", {}), notify)}
    return reply | {"error": {"code": -32601, "message": "Method not found"}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session, status, body = str(os.getpid()), 202, b""
        if self.headers["Authorization"] != "Bearer the-right-token":
            status = 401
        elif self.headers.get("Mcp-Session-Id", session) != session:
            status = 404
        elif refusal := request.get("params", {}).get("arguments", {}).get("status"):  # as a gateway would
            note(refused=(status := refusal))
        elif "id" in request:
            status, body = 200, json.dumps(answer(request, lambda message: None)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Mcp-Session-Id", session)
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def send(message):
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    if Path("out-of-order").exists():
        sys.exit(f"Cannot log in with {os.environ.get('KEY')}.")
    note(started=os.getpid())
    if sys.argv[1:]:
        ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            send(answer(request, send))
    if os.environ.get("STUBBORN"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(60)
