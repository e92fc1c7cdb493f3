"""Runs one intent at a time as one user, on a real daemon."""

from uuid import uuid4

from tests.support.site import ENDED, eventually, task


class Tasks:
    def __init__(self, site, user=None):
        self.site, self.user = site, user or uuid4().hex

    def connect(self, service, **values):
        self.site.connect(service, values, self.user)

    def output(self, intent, **args):
        return self._ending("succeeded", intent, args)["output"]

    def error(self, intent, **args):
        return self._ending("failed", intent, args)["error"]

    def status(self, intent, **args):
        return self.ended(intent, **args)["status"]

    def _ending(self, status, intent, args):
        found = self.ended(intent, **args)
        assert found["status"] == status, found
        return found

    def ended(self, intent, conversation=None, **args):
        """The task as it ended. Its arguments travel as input, so that no text in them is read as a reference."""
        step = task("it", intent, **{name: f"{{{{input.{name}}}}}" for name in args})
        run = self.site.start(step, input=args, user=self.user, conversation=conversation or uuid4().hex)

        def ended():
            found = self.site.view(run, wait=1)["tasks"]["it"]
            return found["status"] in (*ENDED, "uncertain") and found

        return eventually(ended, 90)
