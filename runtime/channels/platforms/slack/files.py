"""The files that people attach."""

from contextlib import suppress
from functools import partial

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from intents.errors import IntentError, PermanentError, TransientError
from runtime.channels.interface import Upload
from runtime.channels.platforms.slack.api import Json, explained
from runtime.channels.uploads import within_limit


class Files:
    def __init__(self, web: AsyncWebClient, session: aiohttp.ClientSession) -> None:
        self._web = web
        self._session = session

    async def upload(self, file: Json) -> Upload:
        if file.get("file_access") == "check_file_info":  # in a channel shared with another workspace, only an id comes
            with suppress(IntentError), explained():
                file = (await self._web.files_info(file=file["id"]))["file"]
        return Upload(
            name=file.get("name") or file.get("title") or "file",
            media_type=file.get("mimetype") or "",
            size=file.get("size"),
            fetch=partial(self._download, file),
            is_voice=file.get("subtype") == "slack_audio",
        )

    async def _download(self, file: Json) -> bytes:
        address = URL(file.get("url_private_download") or file.get("url_private") or "")
        if file.get("is_external") or not is_slacks(address, URL(self._web.base_url)):
            raise PermanentError("Slack does not hold that file, or does not let the bot have it. Upload it directly.")
        headers = {"Authorization": f"Bearer {self._web.token}"}  # aiohttp drops it at a redirect to another origin
        with explained():
            async with self._session.get(address, headers=headers, proxy=self._web.proxy) as response:
                if response.status != 200:
                    error = TransientError if response.status == 429 or response.status >= 500 else PermanentError
                    raise error(f"Slack did not hand over the file (HTTP {response.status}).")
                data = await within_limit(response.content.iter_any())
        if response.content_type == "text/html" and len(data) != file.get("size"):
            raise PermanentError(
                "Slack gave its sign-in page in place of the file. The app needs the scope files:read."
            )
        return data


def is_slacks(address: URL, api: URL) -> bool:
    """Whether the token may go there: to a file on the API's own server, or over HTTPS on a host under its name."""
    if not address.path.startswith("/files-"):
        return False
    if (address.scheme, address.host, address.port) == (api.scheme, api.host, api.port):
        return True
    return address.scheme == "https" and (address.host or "").endswith(f".{api.host}")
