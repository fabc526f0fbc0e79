"""An MCP URL, with the headers and credentials that every request to it carries."""

import contextlib
from collections.abc import Iterator

import httpx2

from ._deadline import Deadline
from ._fault import Fault, connection_fault
from ._io import Io, Reply
from ._options import DEFAULTS, ClientOptions
from .errors import AuthError


def _fits_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _parse_url(text: object) -> httpx2.URL:
    with contextlib.suppress(httpx2.InvalidURL):
        url = httpx2.URL(str(text).strip())
        if url.scheme in ("http", "https") and url.host:
            return url
    raise ValueError("The server URL must start with http:// or https://, as in http://127.0.0.1:7420/mcp.")


class Endpoint:
    def __init__(self, url: str, options: ClientOptions, io: Io) -> None:
        self._url = _parse_url(url)
        if self._url.userinfo:
            raise ValueError("Put credentials in `token` or `headers`, not in the URL.")
        self._origin = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self._headers = {name.lower(): value.strip() for name, value in (options.get("headers") or {}).items()}
        for name, value in self._headers.items():
            if not _fits_header(name + value):
                raise ValueError(f"The header {name!r} holds a character that a header cannot carry.")
        self._token = options.get("token")
        self._io = io

    async def request(self, method: str, own: dict[str, str], deadline: Deadline, body: bytes | None = None) -> Reply:
        """Sends one request, again only after a redirect, which precedes any tool."""
        headers = {**self._headers, **own, **self._authorization()}
        url, hops = self._url, 0
        while True:
            with self._faults(deadline):
                reply = await self._io.send(method, url, headers, body, deadline.left())
            status, onward = reply.response.status_code, reply.response.next_request
            # The token must not follow a redirect to another origin.
            same_origin = onward and (onward.url.scheme, onward.url.netloc) == (url.scheme, url.netloc)
            if not (onward and same_origin and status in (307, 308) and hops < DEFAULTS["maxRedirects"]):
                if status < 300:
                    self._url = url
                return reply
            await reply.close(True)
            url, hops = onward.url, hops + 1

    async def read(self, reply: Reply, deadline: Deadline) -> bytes:
        with self._faults(deadline):
            return await reply.read(deadline)

    async def read_all(self, reply: Reply, deadline: Deadline) -> bytes:
        chunks = []
        try:
            while chunk := await self.read(reply, deadline):
                chunks.append(chunk)
        finally:
            await reply.close(False)
        return b"".join(chunks)

    def _authorization(self) -> dict[str, str]:
        try:
            token = self._token() if callable(self._token) else self._token
        except Exception as cause:
            raise Fault(AuthError("AUTH_REQUIRED", f"Could not get a token: {cause}"), "unsent") from cause
        # A token read from a file often ends in a newline.
        token = (token or "").strip()
        if not _fits_header(token):
            raise Fault(AuthError("AUTH_REQUIRED", "The token holds a character that a header cannot carry."), "unsent")
        return {"authorization": f"Bearer {token}"} if token else {}

    @contextlib.contextmanager
    def _faults(self, deadline: Deadline) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as cause:
            raise connection_fault("unsent", f"Could not connect to {self._origin}: {cause}") from cause
        except (TimeoutError, httpx2.TimeoutException) as cause:
            raise deadline.fault() from cause
        except (httpx2.HTTPError, OSError) as cause:
            raise connection_fault("broken", f"The connection to {self._origin} failed: {cause!r}") from cause
