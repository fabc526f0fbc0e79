"""The two clients, over one core."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Self, Unpack

from ._connection import Connection
from ._fault import Fault
from ._io import AsyncIo, BlockingIo, Io, run_blocking
from ._json import Json
from ._options import CallOptions, ClientOptions, Command, RetryEvent, check_options
from ._plan import Plan, ToolCall
from ._retry import Attempts, RetryBudget
from ._sessions import Sessions, plans_of

_UNKNOWN_TOOL = Plan({})


class _Core:
    def __init__(self, target: str | Command, options: ClientOptions, io: Io) -> None:
        check_options(options, ClientOptions.__annotations__)
        self._budget = RetryBudget()
        self.sessions = Sessions(target, options, io, self._budget)
        self._options = options
        self._io = io
        self._known = plans_of(options.get("known_tools", ()))

    async def call(self, name: str, arguments: Mapping[str, Any] | None, options: CallOptions) -> Json:
        if not isinstance(arguments, Mapping | None):
            raise TypeError("A tool's arguments must be a mapping.")
        check_options(options, CallOptions.__annotations__)
        call = ToolCall(name, dict(arguments or {}), options)

        async def attempt(connection: Connection, attempts: Attempts) -> Json:
            plan = connection.plans.get(name) or self._known.get(name) or _UNKNOWN_TOOL
            if not attempts.begin(plan.safety):
                raise attempts.error(call)
            return await connection.call(call, plan)

        return await self._retrying(attempt, call)

    async def list_tools(self) -> list[Json]:
        return await self._retrying(lambda connection, _: self.sessions.list_tools(connection), None)

    async def _retrying[T](self, attempt: Callable[[Connection, Attempts], Awaitable[T]], call: ToolCall | None) -> T:
        attempts = Attempts(self._options, self._budget)
        while True:
            try:
                value = await attempt(await self.sessions.acquire(), attempts)
            except Fault as fault:
                wait = attempts.failed(fault)
            else:
                attempts.succeeded()
                return value
            if wait is None:
                raise attempts.error(call)
            if on_retry := self._options.get("on_retry"):
                on_retry(RetryEvent(call.name if call else None, attempts.count, wait, attempts.error(call)))
            await self._io.sleep(wait)


class Client:
    """An MCP client that retries only what is safe. It connects at first use, and threads may share it."""

    def __init__(self, target: str | Command, **options: Unpack[ClientOptions]) -> None:
        self._core = _Core(target, options, BlockingIo(options))

    def call(self, name: str, arguments: Mapping[str, Any] | None = None, **options: Unpack[CallOptions]) -> Json:
        """Calls a tool and gives its result. Every failure, `isError` included, is raised as a `BelayError`."""
        return run_blocking(self._core.call(name, arguments, options))

    def list_tools(self) -> list[Json]:
        """Asks the server for all of its tools."""
        return run_blocking(self._core.list_tools())

    def close(self) -> None:
        """Ends the session or the child process."""
        run_blocking(self._core.sessions.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """`Client` for asyncio."""

    def __init__(self, target: str | Command, **options: Unpack[ClientOptions]) -> None:
        self._core = _Core(target, options, AsyncIo(options))

    async def call(self, name: str, arguments: Mapping[str, Any] | None = None, **options: Unpack[CallOptions]) -> Json:
        """Calls a tool and gives its result. Every failure, `isError` included, is raised as a `BelayError`."""
        return await self._core.call(name, arguments, options)

    async def list_tools(self) -> list[Json]:
        """Asks the server for all of its tools."""
        return await self._core.list_tools()

    async def close(self) -> None:
        """Ends the session or the child process."""
        await self._core.sessions.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
