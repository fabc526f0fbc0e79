"""The only code that differs between the two clients.

The core is written once, as coroutines over an `Io`. `BlockingIo` never suspends them, so `run_blocking` can drive them
with no event loop, from any thread, even one whose own loop is running.
"""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple, Protocol

import httpx2

from ._deadline import Deadline
from ._fault import Fault
from ._options import ClientOptions

# How long to wait for a stream to end after its answer, which keeps its connection for the next call.
_DRAIN_SECONDS = 0.05


class Mailbox(NamedTuple):
    put: Callable[[Any], object]
    """Safe from any thread."""
    get: Callable[[float | None], Awaitable[Any]]
    """Raises `TimeoutError`."""


class Reply(NamedTuple):
    response: httpx2.Response
    read: Callable[[Deadline], Awaitable[bytes]]
    """The next chunk, or nothing at the end."""
    close: Callable[[bool], Awaitable[None]]
    """Takes whether the stream is about to end."""


class Io(Protocol):
    async def sleep(self, seconds: float) -> None: ...
    def mailbox(self) -> Mailbox: ...
    async def send(
        self, method: str, url: httpx2.URL, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Reply: ...
    async def close(self) -> None: ...


def run_blocking[T](coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        value: T = done.value
        return value
    raise RuntimeError("The blocking client's core was suspended.")


def _http_settings(options: ClientOptions) -> dict[str, Any]:
    # Node and uvicorn drop an idle connection after 5 s. A write sent at that moment would have an unknown outcome.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=4)
    return {"auth": options.get("auth"), "verify": options.get("verify") or True, "limits": limits, "timeout": None}


class BlockingIo:
    def __init__(self, options: ClientOptions) -> None:
        self._options = options
        self._http: httpx2.Client | None = None

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def mailbox(self) -> Mailbox:
        items: queue.SimpleQueue[Any] = queue.SimpleQueue()

        async def get(timeout: float | None) -> Any:
            try:
                return items.get(timeout=timeout)
            except queue.Empty:
                raise TimeoutError from None

        return Mailbox(items.put, get)

    async def send(
        self, method: str, url: httpx2.URL, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Reply:
        http = self._http = self._http or httpx2.Client(**_http_settings(self._options))
        request = http.build_request(method, url, headers=headers, content=body, timeout=timeout)
        response = http.send(request, stream=True)
        chunks = response.iter_bytes()

        async def read(deadline: Deadline) -> bytes:
            # httpx keeps the first read's limit for the whole body, so it must allow for progress that is yet to come.
            request.extensions["timeout"]["read"] = deadline.longest_silence()
            return next(chunks, b"")

        def drain() -> None:
            with contextlib.suppress(httpx2.HTTPError, OSError), contextlib.closing(response):
                next(chunks, b"")

        async def close(ending: bool) -> None:
            if ending and not response.is_closed:
                drainer = threading.Thread(target=drain, daemon=True)
                drainer.start()
                drainer.join(_DRAIN_SECONDS)
            else:
                response.close()

        return Reply(response, read, close)

    async def close(self) -> None:
        if self._http:
            self._http.close()


class AsyncIo:
    def __init__(self, options: ClientOptions) -> None:
        self._options = options
        self._http: httpx2.AsyncClient | None = None
        self._loop: asyncio.AbstractEventLoop | None = None

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def mailbox(self) -> Mailbox:
        items: asyncio.Queue[Any] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def put(item: Any) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                loop.call_soon_threadsafe(items.put_nowait, item)

        async def get(timeout: float | None) -> Any:
            async with asyncio.timeout(timeout):
                return await items.get()

        return Mailbox(put, get)

    async def send(
        self, method: str, url: httpx2.URL, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Reply:
        loop = asyncio.get_running_loop()
        # Connections belong to their loop, and each `asyncio.run` has a new one.
        if self._http is None or self._loop is not loop:
            self._http, self._loop = httpx2.AsyncClient(**_http_settings(self._options)), loop
        request = self._http.build_request(method, url, headers=headers, content=body)
        async with asyncio.timeout(timeout):
            response = await self._http.send(request, stream=True)
        chunks = response.aiter_bytes()

        async def read(deadline: Deadline) -> bytes:
            async with asyncio.timeout(deadline.left()):
                return await anext(chunks, b"")

        async def close(ending: bool) -> None:
            try:
                if ending and not response.is_closed:
                    with contextlib.suppress(httpx2.HTTPError, OSError, Fault):
                        await read(Deadline(_DRAIN_SECONDS))
            finally:
                await response.aclose()

        return Reply(response, read, close)

    async def close(self) -> None:
        if self._http and self._loop is asyncio.get_running_loop():
            await self._http.aclose()
