"""What both transports share."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from ._deadline import Deadline
from ._fault import Fault
from ._json import Json, as_object
from .decode import decode_failure
from .errors import ToolError

OnMessage = Callable[[Json], Awaitable[None]]
"""Takes a request or notification that the server sends while a request waits."""


class Wire(Protocol):
    stale: bool
    """Set once new requests need a new connection."""
    version: str | None

    async def request(self, message: Json, headers: dict[str, str], deadline: Deadline, on_message: OnMessage) -> Json:
        """The request's result. Raises a `Fault` for anything else."""

    async def notify(self, message: Json, deadline: Deadline) -> None:
        """Sends a notification, or a response to the server's own request."""

    async def close(self) -> None: ...


def answers(message: Json, request: Json) -> bool:
    """An error that a server could not tie to a request still belongs to the request that it came back on."""
    if "method" in message or not isinstance(message.get("error") or message.get("result"), dict):
        return False
    return bool(message.get("id") == request["id"] or (message.get("id") is None and "error" in message))


def result_of(response: Json, headers: Mapping[str, str]) -> Json:
    result = response.get("result")
    if isinstance(result, dict) and result.get("isError") is not True:
        return result
    error = decode_failure(200, dict(headers), json.dumps(response))
    raise Fault(error or ToolError("TOOL_FAILED"), "answered")


def reply_to(request: Json) -> Json:
    """This client declares no capabilities, so a ping is the only request that it serves."""
    if request["method"] == "ping":
        return {"id": request["id"], "result": {}}
    return {"id": request["id"], "error": {"code": -32601, "message": "Method not found"}}


def progress_token(message: Json) -> object:
    token = as_object(message.get("params")).get("progressToken")
    return token if message.get("method") == "notifications/progress" and isinstance(token, int | str) else None
