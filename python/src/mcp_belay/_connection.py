"""One handshake with a server, and the requests that follow it."""

import contextlib
import itertools
import sys
from collections.abc import Callable

from ._deadline import Deadline
from ._fault import Fault
from ._http import HttpWire
from ._json import Json, as_object
from ._options import DEFAULTS, ClientOptions, default_seconds, first_given
from ._plan import Plan, ToolCall, encode_header
from ._wire import Wire, progress_token, reply_to
from .errors import TABLES, ToolError

MODERN_VERSION = "2026-07-28"
LEGACY_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
CLIENT_INFO = {"name": "mcp-belay", "version": "0.1.0"}

_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
}
_NOT_ABOUT_THE_ERA = (401, 403, *TABLES["TRANSIENT_STATUSES"])
_MAX_ROUNDS = 10


def _unusable(message: str) -> Fault:
    return Fault(ToolError("TOOL_FAILED", message), "answered")


def _trace_context() -> dict[str, str]:
    """Only a program that has loaded OpenTelemetry can have a context to carry."""
    carrier: dict[str, str] = {}
    if propagate := sys.modules.get("opentelemetry.propagate"):
        propagate.inject(carrier)
    return carrier


class Connection:
    def __init__(self, wire: Wire, options: ClientOptions) -> None:
        self.wire = wire
        self.died_of_probe = False
        """Some older stdio servers exit on a method that they do not know."""
        self.plans: dict[str, Plan] = {}
        self.expires = 0.0
        """When the tools must be listed again."""
        self._options = options
        self._ids = itertools.count(1)
        self._connect_timeout = first_given(
            options.get("connect_timeout"), options.get("timeout"), default_seconds("connectTimeout")
        )

    async def open(self, skip_probe: bool, may_fall_back: Callable[[Fault], bool]) -> None:
        deadline = Deadline(self._connect_timeout)
        if not skip_probe and await self._is_modern(deadline, may_fall_back):
            return
        self.wire.version = None
        params = {"protocolVersion": LEGACY_VERSIONS[0], "capabilities": {}, "clientInfo": CLIENT_INFO}
        version = (await self._request("initialize", params, deadline)).get("protocolVersion")
        if version not in LEGACY_VERSIONS:
            raise _unusable(f"The server's protocol version is not supported: {version}")
        self.wire.version = version
        await self.wire.notify({"method": "notifications/initialized"}, deadline)

    async def list_tools(self) -> list[Json]:
        deadline = Deadline(self._connect_timeout)
        tools: dict[str, Json] = {}
        cursor = None
        for _ in range(DEFAULTS["maxListPages"]):
            page = await self._request("tools/list", {"cursor": cursor} if cursor else {}, deadline)
            listed = page["tools"] if isinstance(page.get("tools"), list) else []
            tools |= {tool["name"]: tool for tool in listed if isinstance(as_object(tool).get("name"), str)}
            if page.get("nextCursor") in (None, "", cursor):
                return list(tools.values())
            cursor = page["nextCursor"]
        raise _unusable(f"The server's tool list did not end after {DEFAULTS['maxListPages']} pages.")

    async def call(self, call: ToolCall, plan: Plan) -> Json:
        params = call.params(plan)
        params["_meta"] = _trace_context() | params["_meta"]
        timeout = first_given(call.options.get("timeout"), self._options.get("timeout"), plan.timeout)
        max_timeout = first_given(
            call.options.get("max_timeout"), self._options.get("max_timeout"), max(plan.max_timeout, timeout)
        )
        deadline = Deadline(timeout, max_timeout)
        headers = {"mcp-name": encode_header(call.name), **plan.headers(params["arguments"])}
        for round_ in range(_MAX_ROUNDS):
            try:
                result = await self._request("tools/call", params, deadline, headers, call.options.get("on_progress"))
            except Fault as fault:
                if round_ and fault.delivery == "unsent":  # An earlier round did reach the tool.
                    raise fault.delivered("answered") from fault.__cause__
                raise
            kind = result.pop("resultType", "complete")
            if kind == "complete":
                return {"content": [], **result}
            if kind != "input_required" or result.get("inputRequests") or "requestState" not in result:
                raise _unusable(f"The tool answered with {kind!r}, which this client cannot follow up.")
            params["requestState"] = result["requestState"]
        raise _unusable(f"The tool had not finished after {_MAX_ROUNDS} rounds.")

    async def _is_modern(self, deadline: Deadline, may_fall_back: Callable[[Fault], bool]) -> bool:
        over_http = isinstance(self.wire, HttpWire)
        if not over_http:
            deadline = Deadline(min(default_seconds("silentProbe"), self._connect_timeout / 2))
        self.wire.version = MODERN_VERSION
        try:
            versions = (await self._request("server/discover", {}, deadline)).get("supportedVersions")
        except Fault as fault:
            # A refused probe means an older server, unless the refusal is about the caller or the moment.
            error = fault.error
            self.died_of_probe = self.wire.stale and not over_http
            unreachable = over_http and fault.delivery != "answered" and fault.http_status is None
            passing = error.code == "RATE_LIMITED" or (error.retryable and error.request_id)
            if self.died_of_probe or unreachable or passing or fault.http_status in _NOT_ABOUT_THE_ERA:
                raise
            if not may_fall_back(fault):
                raise
            return False
        return isinstance(versions, list) and MODERN_VERSION in versions

    async def _request(
        self,
        method: str,
        params: Json,
        deadline: Deadline,
        modern_headers: dict[str, str] | None = None,
        on_progress: Callable[[Json], object] | None = None,
    ) -> Json:
        request_id = next(self._ids)
        modern = self.wire.version == MODERN_VERSION
        meta = params.get("_meta", {}) | (_ENVELOPE if modern else {})
        if method == "tools/call":
            meta["progressToken"] = request_id
        message = {"id": request_id, "method": method, "params": {**params, "_meta": meta} if meta else params}
        headers = {"mcp-method": method, **(modern_headers or {})} if modern else {}

        async def on_message(inbound: Json) -> None:
            if "id" in inbound:
                with contextlib.suppress(Fault):  # Its failure says nothing of the request that is waiting.
                    await self.wire.notify(reply_to(inbound), deadline)
            elif inbound["method"] == "notifications/tools/list_changed":
                self.expires = 0
            elif progress_token(inbound) == request_id:
                deadline.progress()
                if on_progress:
                    on_progress({name: value for name, value in inbound["params"].items() if name != "progressToken"})

        try:
            return await self.wire.request(message, headers, deadline, on_message)
        except BaseException as ended:
            gave_up = not isinstance(ended, Fault) or (ended.error.code, ended.delivery) == ("TIMEOUT", "broken")
            # On modern HTTP, closing the stream has already said so.
            if gave_up and method == "tools/call" and not (modern and isinstance(self.wire, HttpWire)):
                cancel = {"method": "notifications/cancelled", "params": {"requestId": request_id}}
                if not isinstance(ended, GeneratorExit):
                    with contextlib.suppress(Fault):
                        await self.wire.notify(cancel, Deadline(default_seconds("closeStep")))
            raise
