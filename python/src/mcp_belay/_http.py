"""Streamable HTTP, in both eras."""

import contextlib

import httpx2

from ._deadline import Deadline
from ._endpoint import Endpoint
from ._events import EventReader
from ._fault import Fault, connection_fault
from ._io import Io, Reply
from ._json import Json, as_object, read_message, write_message
from ._options import default_seconds
from ._wire import OnMessage, answers, result_of
from .decode import decode_failure, is_session_loss
from .errors import BelayError

# How servers of either era turn away a request of the other.
_OTHER_ERA = (-32022, -32000)


def _is_stream(response: httpx2.Response) -> bool:
    return response.status_code == 200 and response.headers.get("content-type", "").startswith("text/event-stream")


def _suggests_session_loss(status: int, body: str, error: BelayError) -> bool:
    """A failure with a code and a request id is about the call, as a vendor's 404 for a missing record is."""
    if error.wire_code and error.request_id:
        return False
    return status == 404 or (status in (400, 503) and "session" in body.lower())


class HttpWire:
    def __init__(self, endpoint: Endpoint, io: Io) -> None:
        self.stale = False
        self.version: str | None = None
        self._endpoint = endpoint
        self._io = io
        self._session_id: str | None = None
        self._session_lost = False

    async def request(self, message: Json, headers: dict[str, str], deadline: Deadline, on_message: OnMessage) -> Json:
        reply = await self._post(message, headers, deadline)
        response = reply.response
        if message["method"] == "initialize":
            self._session_id = response.headers.get("mcp-session-id")
        if _is_stream(response):
            return result_of(await self._streamed(message, reply, deadline, on_message), response.headers)

        body = await self._endpoint.read_all(reply, deadline)
        answer = read_message(body)
        if response.status_code < 300 and answers(answer, message):
            return result_of(answer, response.headers)
        other_era = response.status_code == 400 and as_object(answer.get("error")).get("code") in _OTHER_ERA
        self.stale |= other_era and message["method"] != "server/discover"
        raise self._refusal(response, body)

    async def notify(self, message: Json, deadline: Deadline) -> None:
        reply = await self._post(message, {}, deadline)
        body = await self._endpoint.read_all(reply, deadline)
        if reply.response.status_code >= 300:
            raise self._refusal(reply.response, body)

    async def close(self) -> None:
        if self._session_id and not self._session_lost:
            deadline = Deadline(default_seconds("closeStep"))
            with contextlib.suppress(Fault):
                reply = await self._endpoint.request("DELETE", self._headers({}), deadline)
                await reply.close(False)

    def _headers(self, own: dict[str, str]) -> dict[str, str]:
        headers = {"accept": "application/json, text/event-stream", **own}
        if self._session_id:
            headers["mcp-session-id"] = self._session_id
        if self.version:
            headers["mcp-protocol-version"] = self.version
        return headers

    async def _post(self, message: Json, own: dict[str, str], deadline: Deadline) -> Reply:
        headers = self._headers({**own, "content-type": "application/json"})
        return await self._endpoint.request("POST", headers, deadline, write_message(message))

    async def _streamed(self, request: Json, reply: Reply, deadline: Deadline, on_message: OnMessage) -> Json:
        """A legacy server may end the stream on purpose and have the client ask for the rest."""
        while True:
            events = EventReader()
            answer = None
            try:
                if _is_stream(reply.response):
                    answer = await self._read_events(request, reply, events, deadline, on_message)
            finally:
                await reply.close(answer is not None)
            if answer is not None:
                return answer
            if not (events.last_id and self._session_id):
                raise connection_fault("broken", "The stream ended before the answer.")
            await self._io.sleep(min(events.retry_seconds, deadline.left()))
            try:
                reply = await self._endpoint.request("GET", self._headers({"last-event-id": events.last_id}), deadline)
            except Fault as fault:
                raise fault.delivered("broken") from fault.__cause__

    async def _read_events(
        self, request: Json, reply: Reply, events: EventReader, deadline: Deadline, on_message: OnMessage
    ) -> Json | None:
        while True:
            chunk = await self._endpoint.read(reply, deadline)
            for data in events.feed(chunk):
                message = read_message(data)
                if answers(message, request):
                    return message
                if "method" in message:
                    await on_message(message)
            if (data := events.unclosed(ended=not chunk)) and answers(message := read_message(data), request):
                return message
            if not chunk:
                return None

    def _refusal(self, response: httpx2.Response, content: bytes) -> Fault:
        """The fault in an HTTP answer that is not the response to its request."""
        status, headers, body = response.status_code, dict(response.headers), content.decode(errors="replace")
        details = {"status": status, "excerpt": body[:200]}
        error = decode_failure(status, headers, body)
        if error is None:
            message = f"The server's HTTP {status} answer is not an MCP response."
            fault = connection_fault("broken", message, details=details)
        elif self._session_id and (
            (proven := is_session_loss(status, headers, body)) or _suggests_session_loss(status, body, error)
        ):
            # Only the MCP server's own word proves that no tool ran. A proxy can make a 404 after one did.
            message = "The server no longer knows the session."
            fault = connection_fault("unsent" if proven else "broken", message, status=status, details=details)
            fault.session_lost = self._session_lost = self.stale = True
        else:
            fault = Fault(error, "answered")
        fault.http_status = status
        return fault
