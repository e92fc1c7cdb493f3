"""Short ways to write agents, and to call their routes as one user."""

import re


def fields(*specs):
    """From "name", "name:type" and "name?"."""
    parts = (each.rstrip("?").partition(":") for each in specs)
    return [
        {"fieldName": name, "type": kind or "string", "required": not spec.endswith("?")}
        for spec, (name, _, kind) in zip(specs, parts, strict=True)
    ]


def llm(prompt, takes, gives, **more):
    schemas = {"inputSchema": fields(*takes.split()), "outputSchema": fields(*gives.split())}
    return {"type": "llm", "systemPrompt": prompt, **schemas, **more}


def using(agent, **more):
    return {"type": "agent", "agentId": agent["agentId"], **more}


def holding(*tasks, output=None, **more):
    return {"type": "workflow", "workflow": {"tasks": tasks, **({"output": output} if output else {})}, **more}


def definition(name, takes, *steps, **more):
    return {"name": name, "inputSchema": fields(*takes.split()), "steps": steps, **more}


def shouter(name="Shouter", **more):
    return definition(name, "text", llm("Shout.", "text", "loud"), **more)


def shown(call):
    """The inputs that a step's model was given."""
    return dict(re.findall(r'<data name="([^"]+)">\n(.*?)\n</data>', call.last, re.DOTALL))


def obliging(call):
    """A model that does what the prompts of these tests say."""
    given = shown(call)
    if "Shout." in call.system:
        return {"loud": given["text"].upper()}
    if "Count." in call.system:
        return {"length": len(given["text"])}
    return {"echo": " ".join(f"{name}={value}" for name, value in given.items())}


class Author:
    def __init__(self, site, name):
        self.site, self.name = site, name

    def call(self, method, path="", body=None, status=200, **params):
        response = self.site.http.request(method, f"/api/agents{path}", json=body, params={"user": self.name, **params})
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def save(self, body):
        return self.call("POST", "", body, 201)

    def publish(self, body):
        return self.save(body | {"status": "published"})

    def faults(self, body):
        return self.call("POST", "", body, 422)["faults"]

    def get(self, agent, path="", status=200, **params):
        return self.call("GET", f"/{agent['agentId']}{path}", status=status, **params)

    def update(self, agent, body, status=200):
        return self.call("PUT", f"/{agent['agentId']}", body, status)

    def release(self, agent, status=200):
        return self.call("POST", f"/{agent['agentId']}/publish", status=status)

    def names(self, **params):
        return [each["name"] for each in self.call("GET", **params)["agents"]]

    def start(self, agent, given, status=202, wait=0, **more):
        body = {"input": given, **more}
        return self.call("POST", f"/{agent['agentId']}/run", body, status, wait=wait)

    def run(self, agent, **given):
        return self.start(agent, given, 200, wait=60)

    def shown(self, run, wait=0):
        return self.call("GET", f"/runs/{run['id']}", wait=wait)
