import asyncio

from intents import limits
from intents.chat import SendFile
from intents.errors import PermanentError
from roles.context import Exchange
from runtime.channels import chat_files
from runtime.processor.builtin import builtin
from runtime.processor.reply import unmarked
from runtime.processor.work import Staged, Step


@builtin(SendFile, private=True)
async def send_file(intent: SendFile, step: Step) -> Staged:
    data, services = intent.content.encode() if isinstance(intent.content, str) else intent.content, step.work.services
    if len(data) > limits.FILE_BYTES:
        raise PermanentError(f"A file may be at most {limits.FILE_BYTES // limits.MB} MB; {intent.name} is larger.")
    keeping = await asyncio.to_thread(
        chat_files.keeping, step.key, intent.name, data, step.origin.conversation, services.settings.retention_ms
    )
    message = Exchange(reply=unmarked(f"📎 {intent.name}"), outside=step.work.outside)
    changes = [*keeping, *services.conversations.saying(step.origin, message, file=step.key)]
    return Staged({"file": step.key}, f"Attached {intent.name}.", changes=changes)
