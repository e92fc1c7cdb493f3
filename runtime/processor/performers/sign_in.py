"""Signing in to the web console from chat, and out of it."""

from urllib.parse import urlsplit

from intents.chat import SignIn, SignOut
from intents.errors import DeniedError, PermanentError
from runtime import passes
from runtime.processor.builtin import builtin
from runtime.processor.work import Staged, Step


@builtin(SignIn, plannable=False)
async def sign_in(intent: SignIn, step: Step) -> Staged:
    store, origin = step.work.services.store, step.origin
    if step.work.task is not None:  # its output could be handed to a model, or sent anywhere
        raise DeniedError("A workflow cannot make a sign-in link. Say `/console` yourself.")
    if not origin.private:
        raise DeniedError("Others can read along here. Ask for the link in a direct chat with me.")
    if step.work.commit is None:
        return Staged(text="(This is a dry run, so no link was made.)")
    if (address := await passes.address_of(store, origin.home)) is None:
        raise PermanentError("The console's address is not known. Restart the daemon, or use `intentd console`.")
    url, changes = await passes.new_link(
        store, address, origin.user, account=origin.account, conversation=origin.conversation
    )
    receipt = f"Here is your link. It works once, for {passes.LINK_MINUTES} minutes. Whoever opens it becomes you."
    if origin.account and urlsplit(address).hostname in ("127.0.0.1", "::1", "localhost"):
        receipt += " It opens only on the machine where intentd runs, unless the owner sets `INTENTD_PUBLIC_URL`."
    return Staged(receipt=receipt, text=url, changes=changes, off_record=True)


@builtin(SignOut, plannable=False)
async def sign_out(intent: SignOut, step: Step) -> Staged:
    changes = [passes.ending_all(step.origin.user)]
    return Staged(receipt="Signed you out of the console in every browser.", changes=changes, off_record=True)
