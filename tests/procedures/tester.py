"""A scripted model that does steps of a few fixed wordings by rote, from what its prompt and its tools give it."""

import json
import re
from dataclasses import replace

from tests.support.model_server import Say, text_of


class Tester:
    __test__ = False

    def __init__(self, delay=0):
        self.delay = delay
        self.see = lambda wanted: {"places": []}
        """What the vision model answers."""

    def __call__(self, call):
        if is_vision(call):
            answer = self.see(call.last.rpartition("Find: ")[2])
        else:
            asked = text_of(call.messages[0]["content"])
            data = dict(re.findall(r'<data name="([^"]+)">\n(.*?)\n</data>', asked, re.DOTALL))
            text = asked.rpartition("</data>")[2].strip().rpartition("Do only this step: ")[2]
            work = (self.verify if is_verifying(call) else self.act)(text, data)
            answer = _next_of(work, [each["content"] for each in call.messages if each["role"] == "tool"])
        return replace(answer if isinstance(answer, Say) else Say(answer), delay=self.delay)

    def verify(self, text, data):
        expected = text.splitlines()[1 if " was: " in text else 0]
        seen = data.get("page", "")
        if listed := re.search(r"list (\w+)", expected):
            seen = yield "list_read", {"name": listed[1]}
        lacks = re.findall(r'not "(.*?)"', expected)
        shows = [each for each in re.findall(r'"(.*?)"', expected) if each not in lacks]
        passed = all(each in seen for each in shows) and not any(each in seen for each in lacks)
        keep = [
            {"name": name, "value": re.search(r"number is (\d+)", seen)[1]}
            for name in re.findall(r"Keep as '(\w+)'", text)
        ]
        note = "It is there." if passed else f"The page says: {seen.splitlines()[-1]}"
        return {"note": note, "shows": shows, "lacks": lacks, "keep": keep, "passed": passed, "confidence": 0.9}

    def act(self, text, data):
        action, page, calls = text.splitlines()[0].partition(": ")[2], data.get("page", ""), []
        for label, value in re.findall(r"Its data: (\w+) = (.*)", text):
            is_a_list = re.search(f'combobox "{label}"', page, re.IGNORECASE)
            calls.append(
                ("browser_select", label, {"option": value}) if is_a_list else ("browser_type", label, {"text": value})
            )
        if typed := re.search(r'Type "(.*)" into (.*)', action):
            calls.append(("browser_type", typed[2], {"text": typed[1]}))
        if clicked := re.search(r"[Cc]lick (.*)", action):
            calls.append(("browser_click", clicked[1], {}))
        if opened := re.search(r"Go to (\S+)", action):
            calls.append(("browser_open", None, {"url": opened[1]}))
        if added := re.search(r'Add "(.*)" to the list (\w+)', action):
            calls.append(("list_add", None, {"name": added[2], "items": [added[1]]}))
        done_before = sum(
            "error" not in each and each["intent"] != "browser.locate"
            for each in json.loads(data.get("already done in this step", "[]"))
        )
        for tool, target, arguments in calls[done_before:]:
            if trouble := (yield from self._use(tool, target, arguments, data)):
                return {"note": trouble, "done": False, "confidence": 0.9}
        return {"note": "Done.", "done": True, "confidence": 0.9}

    def _use(self, tool, target, arguments, data):
        page = data.get("page", "")
        if target is not None:
            located = re.match(rf"{re.escape(target)} is (e\d+)", data.get("located", ""))
            if (element := (located and located[1]) or listed(target, page)) is None:
                if not (found := (yield "browser_locate", {"description": target})).startswith("{"):
                    yield "browser_scroll", {"down": 0}
                    if not (found := (yield "browser_locate", {"description": target})).startswith("{"):
                        return found
                element = json.loads(found)["id"]
            arguments = arguments | {"element": element}
        if "covers it" in (result := (yield tool, arguments)):
            yield "browser_click", {"element": listed("Close", page)}
            result = yield tool, arguments
        return None if result.startswith("{") else result


def listed(name, page):
    found = re.findall(rf'\[(e\d+)[^\]]*\] \w+ "{re.escape(name.strip(chr(34)))}"', page, re.IGNORECASE)
    return found[0] if len(found) == 1 else None


def is_verifying(call):
    return "You can change nothing" in call.system


def is_vision(call):
    return "Find the described element" in call.system


def _next_of(work, results):
    """The model keeps no state, so its work is run again from the top over the results so far."""
    try:
        wanted = next(work)
        for result in results:
            wanted = work.send(result)
    except StopIteration as end:
        return end.value
    return Say(calls=[wanted])
