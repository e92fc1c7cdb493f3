"""A small web application to run procedures against: sign up, log in, edit a profile, and some awkward pages."""

import asyncio
from html import escape
from itertools import count

from aiohttp import web

from tests.support.loopback import LoopbackServer

POP_UP = """<div role=dialog aria-label=Newsletter style="position:fixed;inset:0;background:#000a;color:#fff">
Subscribe! <button onclick="this.parentNode.remove()">Close</button></div>"""
BOARD = """<canvas width=800 height=400 style="position:absolute;left:0;top:100px"></canvas><p id=said></p><script>
const board = document.querySelector("canvas"), pen = board.getContext("2d"), at = %d;
pen.fillStyle = "teal"; pen.fillRect(at - 15, 85, 30, 30); pen.fillStyle = "gold"; pen.fillRect(at - 5, 85, 8, 20);
board.onclick = (event) => said.textContent = Math.abs(event.offsetX - at) + Math.abs(event.offsetY - 100) < 20
    ? `Hit ${++window.hits || (window.hits = 1)}` : "Miss";
</script>"""


class Club(LoopbackServer):
    def __init__(self):
        self.users, self.requests, self.pages, self._numbers = {}, [], {}, count(4101)
        self.pop_up = False
        self._going_on = asyncio.Event()

    def go_on(self):
        """Let /wait answer."""
        self.soon(self._going_on.set)

    def routes(self, app):
        app.router.add_route("*", "/{page:.*}", self._serve)

    async def _serve(self, request):
        name, form = request.match_info["page"], await request.post()
        self.requests.append(f"{request.method} /{name}")
        if name == "slow":
            await asyncio.sleep(60)
        if name == "wait":
            await self._going_on.wait()
        if name == "away":
            raise web.HTTPFound(request.query["to"])
        user = self.users.get(request.cookies.get("user", "").strip('"'))
        body = self.pages.get(name) or getattr(self, f"_{name or 'home'}", lambda *_: "Not found")(form, user)
        response = web.Response(text=f"<!doctype html><title>Club</title>{body}", content_type="text/html")
        if name == "login" and "Signed in" in body:
            response.set_cookie("user", form["email"])
        return response

    def _home(self, form, user):
        return '<h1>The club</h1><a href="/signup">Sign up</a> <a href="/login">Log in</a>'

    def _signup(self, form, user):
        if not form:
            return """<h1>Join us</h1><form method=post><label>Name <input name=name></label>
            <label>Email <input name=email></label><label>Password <input name=password type=password></label>
            <label>Plan <select name=plan><option>Free<option>Pro</select></label>
            <button>Create account</button></form>"""
        if form["email"] in self.users:
            return "<p role=alert>That address is taken.</p>"
        self.users[form["email"]] = user = {**form, "number": next(self._numbers)}
        return f'<p>Your member number is {user["number"]}. Keep it safe.</p><a href="/login">Log in</a>'

    def _login(self, form, user):
        if form and (user := self.users.get(form["email"])) and user["password"] == form["password"]:
            return f'<p>Signed in as {escape(user["name"])}, no. {user["number"]}</p><a href="/profile">Profile</a>'
        return f"""<h1>Welcome back</h1>{"<p role=alert>Wrong password.</p>" if form else ""}<form method=post>
        <label>Email <input name=email></label><label>Password <input name=password type=password></label>
        <button>Log in</button></form>"""

    def _profile(self, form, user):
        user.update(form)
        return f"""<h1>Profile of {escape(user["name"])} ({user["plan"]})</h1>
        <form method=post><label>Name <input name=name></label><button>Save</button></form>{POP_UP * self.pop_up}"""
