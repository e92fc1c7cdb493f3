"""Files in a chat, and the people who may use it."""

from typing import Literal

from pydantic import Field

from intents.base import Intent, Value

VOICE = "audio/x-voice-note"


class Attachment(Value):
    """A file that came with a message. It is outside text."""

    name: str
    media_type: str
    text: str = ""
    """Of anything but an image."""
    data: bytes = b""
    trouble: str = ""
    """Why it, or part of it, could not be read."""


class SendFile(Intent):
    """Send a file to this conversation."""

    type: Literal["chat.send_file"] = "chat.send_file"
    name: str = Field(min_length=1, max_length=200, pattern=r"^[^/\\\x00-\x1f]+$")
    content: bytes | str = Field(min_length=1)


class Transcribe(Intent):
    """Give the words of a recording."""

    type: Literal["audio.transcribe"] = "audio.transcribe"
    name: str = Field(description="The file's name, whose ending gives its format")
    data: bytes


class AdmitUser(Intent):
    """Let in the account that has this pairing code or CHANNEL:ID; with neither, list those that wait."""

    type: Literal["user.admit"] = "user.admit"
    who: str = ""
    as_owner: bool = False


class ListUsers(Intent):
    """List the accounts that have been let in."""

    type: Literal["user.list"] = "user.list"


class RemoveUser(Intent):
    """Shut an account out. Its data is kept."""

    type: Literal["user.remove"] = "user.remove"
    account: str


class LinkAccount(Intent):
    """Make a code that links another account to this user, or use one."""

    type: Literal["user.link"] = "user.link"
    code: str = ""


class SignIn(Intent):
    """Make a link that signs this user in to the web console."""

    type: Literal["user.sign_in"] = "user.sign_in"


class SignOut(Intent):
    """Sign this user out of the web console, in every browser."""

    type: Literal["user.sign_out"] = "user.sign_out"
