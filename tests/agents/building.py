"""A scripted model for whole conversations with the builder, and short ways to have them over HTTP.

Set `model.script = building`, and send DESCRIPTION, ANSWER, CORRECTION and "yes". That gives "Review digest": the
steps Summarise (review → summary) and Judge (summary → sentiment). Then ADD_A_REPLY adds a third step, and
USE_SENTIMENT puts a published `sentiment_agent()` in the place of the second. SECOND_AGENT and "yes" give "Review
desk", which uses the published "Review digest". The same script runs all of these agents.
"""

import json

from tests.agents.making import definition, llm, shown

DESCRIPTION = "Make me an agent that digests customer reviews"
QUESTIONS = ["What will you give it each time?", "What should it give back?"]
ANSWER = "One review. I want a summary and its sentiment."
CORRECTION = "Yes, but keep the summary to one sentence"
ADD_A_REPLY = "Add a step that writes a reply to the customer"
USE_SENTIMENT = "Replace step 2 with a sentiment agent"
SECOND_AGENT = "Make me an agent that takes a review, uses the review digest, and gives a headline"

SUMMARY = {
    "name": "Review digest",
    "purpose": "Digests a customer review",
    "takes": ["one review"],
    "gives": ["a summary", "its sentiment"],
}
CORRECTED = SUMMARY | {"rules": ["Keep the summary to one sentence"]}
DESK = {"name": "Review desk", "purpose": "Headlines a review digest", "takes": ["a review"], "gives": ["a headline"]}
RESULTS = {
    "Summarise the review": {"summary": "The kettle is quick."},
    "Judge the": {"sentiment": "positive"},
    "Write a reply": {"reply": "Thank you!"},
    "Write a headline": {"headline": "Quick kettle pleases"},
}


def named(names):
    return [{"name": name} for name in names.split()]


def step(name, prompt, takes, gives):
    return {"name": name, "kind": "llm", "prompt": prompt, "takes": named(takes), "gives": named(gives)}


def design(takes, gives, *steps):
    return {"takes": named(takes), "steps": steps, "gives": named(gives)}


def edits(*each):
    return {"edits": each}


DESIGN = design(
    "review",
    "summary sentiment",
    step("Summarise", "Summarise the review in one sentence.", "review", "summary"),
    step("Judge", "Judge the sentiment of the summary.", "summary", "sentiment"),
)


def sentiment_agent(**more):
    judging = llm("Judge the text.", "text", "sentiment")
    return definition("Sentiment", "text", judging, description="Tells the sentiment of a text", **more)


def role_of(call):
    openings = {"You interview": "interview", "Design the agent": "design", "The message asks for a change": "edit"}
    return next((role for opening, role in openings.items() if opening in call.system), None)


def data(call):
    return json.loads(shown(call)[f"builder-{role_of(call)}"])


def offered(call, name):
    return next(each["id"] for each in data(call)["agents"] if each["name"] == name)


def building(call):
    role, said = role_of(call), call.last.rpartition("</data>")[2].strip()
    if role == "interview":
        return {
            DESCRIPTION: {"summary": {"purpose": SUMMARY["purpose"]}, "questions": QUESTIONS},
            ANSWER: {"summary": SUMMARY},
            CORRECTION: {"summary": CORRECTED},
            SECOND_AGENT: {"summary": DESK},
        }.get(said, {"topic": "something else"})
    if role == "design" and data(call)["summary"]["name"] == DESK["name"]:
        digest = {"kind": "agent", "uses": offered(call, SUMMARY["name"])}
        return design("review", "headline", digest, step("Headline", "Write a headline.", "summary", "headline"))
    if role == "design":
        return DESIGN
    if role == "edit" and said == ADD_A_REPLY:
        return edits({"do": "add", "new": step("Reply", "Write a reply to the customer.", "review", "reply")})
    if role == "edit" and said == USE_SENTIMENT:
        new = {"kind": "agent", "uses": offered(call, "Sentiment"), "takes": [{"name": "text", "source": "summary"}]}
        return edits({"do": "replace", "step": "2", "new": new})
    if role == "edit":
        return {"topic": "something else", "edits": []}
    return next((result for prompt, result in RESULTS.items() if prompt in call.system), "Hello.")


class Session:
    """One conversation of an `Author`'s. `state` is the latest answer."""

    def __init__(self, author, state=None):
        self.author, self.state = author, state or {"sessionId": None}

    def say(self, message, **more):
        self.state = self.author.call("POST", "/chat", {"message": message, "sessionId": self.id, **more})
        return self.state["message"]

    def through(self, *messages):
        for message in messages:
            self.say(message)
        return self

    def call(self, method, path="", body=None, status=200):
        found = self.author.call(method, f"/chat/{self.id}{path}", body, status)
        self.state = found if status == 200 else self.state
        return found

    def put(self, draft, status=200):
        return self.call("PUT", "/draft", {"draft": draft, "revision": self.state["revision"]}, status)

    def save(self, publish=False, status=200):
        return self.call("POST", "/save", {"publish": publish, "revision": self.state["revision"]}, status)

    @property
    def id(self):
        return self.state["sessionId"]

    @property
    def stage(self):
        return self.state["stage"]

    @property
    def draft(self):
        return self.state["draft"]

    @property
    def steps(self):
        return [each["stepId"] for each in self.draft["steps"]]


def confirming(author):
    return Session(author).through(DESCRIPTION, ANSWER)


def editing(author):
    return confirming(author).through("yes")
