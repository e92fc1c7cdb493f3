from urllib.parse import urljoin

from intents.browser.actions import Done, OpenPage, StartBrowser
from intents.errors import PermanentError
from intents.wording import one_line
from runtime.browser.access import browsing, run_of, session_of
from runtime.channels.users import OWNER
from runtime.connectors.browser.declaring import in_browser
from runtime.processor.work import Step, Work
from workers.changes import ConflictError
from workers.graph import details, runs

SECRETS = "secrets"
"""The run's input that maps placeholders to what is typed for them."""
_ONE_BROWSER = "A run has one browser, and this one has already started its own."


@in_browser(StartBrowser, "repeatable", Done, enclosed=False)
async def start(intent: StartBrowser, step: Step) -> Done:
    work, run, services = step.work, run_of(step.work), step.work.services
    if run not in services.browsers.sessions:  # nothing has been clicked yet, so a second attempt may begin anew
        try:
            again = work.recall(pinned := f"{step.name}/pinned") is not None
            await work.commit_now(runs.pinning(run, again=again), {pinned: True})
        except ConflictError:
            raise PermanentError(_ONE_BROWSER) from None
        is_the_owners_word = step.origin.user == OWNER and not work.outside
        named = [host for host in intent.hosts if is_the_owners_word and "*" not in host]
        given = (await details.input_of(services.store, run)).get(SECRETS)
        secrets = {name: str(each) for name, each in given.items()} if isinstance(given, dict) else {}
        private = (*services.settings.fetch_allow, *named)
        await services.browsers.start(run, intent.hosts, private, step.origin.zone, secrets)
    elif work.recall(f"{step.name}/pinned") is None:
        raise PermanentError(_ONE_BROWSER)
    return await _go(work, intent.url) if intent.url else Done(address=(await session_of(work)).tab.url)


@in_browser(OpenPage, "repeatable", Done)
async def open_page(intent: OpenPage, step: Step) -> Done:
    return await _go(step.work, intent.url)


async def _go(work: Work, wanted: str) -> Done:
    async with browsing(work) as session:
        from playwright.async_api import Error

        url = wanted if "://" in wanted or not session.tab.url.startswith("http") else urljoin(session.tab.url, wanted)
        if not url.lower().startswith(("http://", "https://")):
            raise PermanentError(
                f"'{one_line(url)}' cannot be opened. Give an address that starts with http:// or https://"
            )
        if refusal := session.gate.refusal_of(url):
            raise PermanentError(refusal)
        session.about_to_act()
        try:
            answer = await session.tab.goto(url, wait_until="domcontentloaded")
        except Error as error:
            await session.settled()
            cause = " ".join(session.notes) or error.message.partition("\n")[0]
            raise PermanentError(f"{one_line(url)} did not open. {cause}") from None
        await session.settled()
        status = [f"The server answered HTTP {answer.status}."] if answer and not answer.ok else []
        return Done(address=session.masked(session.tab.url), notes=(*status, *session.notes))
