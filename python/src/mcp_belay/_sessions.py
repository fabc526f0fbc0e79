"""Keeps one usable connection. Calls that need a new one at the same time share its handshake."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._connection import Connection
from ._endpoint import Endpoint
from ._fault import Fault, closed_fault
from ._http import HttpWire
from ._io import Io, Mailbox
from ._json import Json
from ._options import ClientOptions, Command, default_seconds
from ._plan import Plan
from ._retry import RetryBudget
from ._stdio import StdioWire
from ._wire import Wire
from .errors import AuthError


def plans_of(tools: Iterable[Mapping[str, Any]]) -> dict[str, Plan]:
    return {tool["name"]: Plan(tool) for tool in tools}


def _wire_factory(target: str | Command, options: ClientOptions, io: Io) -> Callable[[], Wire]:
    if isinstance(target, Command):
        return lambda: StdioWire(target, io)
    endpoint = Endpoint(target, options, io)
    return lambda: HttpWire(endpoint, io)


class Sessions:
    def __init__(self, target: str | Command, options: ClientOptions, io: Io, budget: RetryBudget) -> None:
        self.closed = False
        self._budget = budget
        self._refused_with: int | None = None
        self._options = options
        self._io = io
        self._new_wire = _wire_factory(target, options, io)
        self._current: Connection | None = None
        self._waiting: list[Mailbox] | None = None
        self._lock = threading.Lock()

    async def acquire(self) -> Connection:
        """Connects and lists the tools, as far as either is needed."""
        while not self.closed:
            mailbox = None
            with self._lock:
                current = self._current
                if current and not current.wire.stale and current.expires > time.monotonic():
                    return current
                if self._waiting is None:
                    waiting = self._waiting = []
                else:
                    self._waiting.append(mailbox := self._io.mailbox())
            outcome = await (mailbox.get(None) if mailbox else self._prepare_for(waiting))
            if isinstance(outcome, Fault):
                raise outcome.delivered("unsent")
            if isinstance(outcome, Connection):
                return outcome
        raise closed_fault()

    async def list_tools(self, connection: Connection) -> list[Json]:
        tools = await connection.list_tools()
        connection.plans = plans_of(tools)
        connection.expires = time.monotonic() + default_seconds("toolListTtl")
        return tools

    async def close(self) -> None:
        self.closed = True
        current, self._current = self._current, None
        if current:
            await current.wire.close()
        await self._io.close()

    async def _prepare_for(self, waiting: list[Mailbox]) -> Connection | Fault:
        # If this call is cancelled, the others get None and one of them takes over.
        outcome: Connection | Fault | None = None
        try:
            outcome = await self._prepare()
        except Fault as fault:
            outcome = fault
        finally:
            with self._lock:
                self._waiting = None
            for mailbox in waiting:
                mailbox.put(outcome)
        return outcome

    async def _prepare(self) -> Connection:
        # A stale connection needs no closing: its session or its process is gone.
        if self._current is None or self._current.wire.stale:
            self._current = await self._connect()
        connection = self._current
        try:
            await self.list_tools(connection)
        except Fault as fault:
            # A server may refuse its list and still take calls, which then have no protection.
            if fault.error.retryable or isinstance(fault.error, AuthError):
                raise
            connection.plans = {}
            connection.expires = time.monotonic() + default_seconds("refusedListTtl")
        return connection

    async def _connect(self, skip_probe: bool = False) -> Connection:
        connection = Connection(self._new_wire(), self._options)
        try:
            await connection.open(skip_probe, self._may_fall_back)
            if self.closed:
                raise closed_fault()
        except BaseException as ended:
            self._refused_with = ended.error.status if isinstance(ended, Fault) else None
            await connection.wire.close()
            if not connection.died_of_probe:
                raise
            return await self._connect(skip_probe=True)
        self._refused_with = None
        return connection

    def _may_fall_back(self, refusal: Fault) -> bool:
        """A proxy with no server behind it refuses both handshakes alike, so the second is then one more retry."""
        return refusal.error.status != self._refused_with or self._budget.spend()
