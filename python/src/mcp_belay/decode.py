"""One decoder, for the four dialects and for servers that have never heard of Belay."""

from collections.abc import Mapping

from . import errors
from .decode_dialects import decode_aeris, decode_autociso, decode_belay, decode_revspire
from .decode_reply import Json, Reply, as_effect, as_object, read_reply, try_json
from .decode_wild import decode_wild, header_signals, names_lost_session
from .errors import TABLES, BelayError, ToolError, TransportError


def decode_failure(
    status: int, headers: Mapping[str, str], body: str, *, now: float | None = None
) -> BelayError | None:
    """The failure in an answer of any server, or None for a success.

    `now` is the time of the answer in milliseconds since the epoch, for a wait that is given as a moment.
    """
    reply = read_reply(status, headers, body, now)
    if not _failed(reply):
        return None
    known = _decode_envelope(reply) or _decode_vendor(reply)
    decoded = known or decode_wild(reply)
    kind = TransportError if not known and _from_proxy(reply, decoded) else _class_of(decoded)
    error = kind(decoded.code, decoded.message)
    vars(error).update(vars(decoded))
    if error.retry_after_ms is None:
        error.retry_after_ms = header_signals(reply).wait_ms
    error.answer = reply.result or reply.error or reply.json
    return error


def is_session_loss(status: int, headers: Mapping[str, str], body: str) -> bool:
    """Whether a JSON-RPC error names the session as gone, which proves that the request reached no tool."""
    return names_lost_session(read_reply(status, headers, body))


def _failed(reply: Reply) -> bool:
    """A result is a failure only if it says so itself: its text may be a log full of other people's errors."""
    if reply.status >= 300 or reply.error or reply.cut:
        return True
    if reply.result is not None:
        return reply.result.get("isError") is True
    if reply.json is None:
        return reply.text != "" and reply.status != 202
    body = as_object(reply.json)
    has_error = body.get("error") is not None and body["error"] is not False
    return has_error or body.get("ok") is False or body.get("success") is False


def _decode_envelope(reply: Reply) -> BelayError | None:
    data = as_object(reply.error).get("data")
    holder = as_object(reply.result.get("_meta") if reply.result else data)
    return decode_belay(holder.get("belay/error")) or decode_belay(data)


def _decode_vendor(reply: Reply) -> BelayError | None:
    if reply.result is not None:
        body = try_json(next(iter(reply.texts), "")) or reply.result.get("structuredContent")
    else:
        body = reply.error.get("data") if reply.error else reply.json
    if not isinstance(body, dict):
        return None
    return decode_aeris(body, reply.status) or decode_revspire(body) or _decode_if_autociso(body, reply)


def _decode_if_autociso(body: Json, reply: Reply) -> BelayError | None:
    """`{"error": "CODE"}` is common, so it is AutoCISO's only with its statuses, and a code no rule knows better."""
    decoded = decode_autociso(body, reply.status)
    if decoded is None or as_effect(decoded.details.get("effect")):
        return decoded
    if reply.status not in (200, 404, 429):
        return None
    return decoded if decoded.wire_code in TABLES["FROM_AUTOCISO"] or decode_wild(reply).code == "TOOL_FAILED" else None


def _from_proxy(reply: Reply, decoded: BelayError) -> bool:
    """An MCP server answers in JSON-RPC or a dialect, so anything else that no rule explains is the way there."""
    if reply.is_rpc:
        return False
    if reply.status == 403:
        return decoded.code == "NOT_PERMITTED"
    return reply.status >= 500 or reply.status == 408 or (reply.status < 400 and decoded.code == "UPSTREAM_UNAVAILABLE")


def _class_of(decoded: BelayError) -> type[BelayError]:
    """A rate limit that must not be retried, as AutoCISO's in-band one, is the tool's own answer."""
    if decoded.code == "RATE_LIMITED" and not decoded.retryable:
        return ToolError
    kind: type[BelayError] = getattr(errors, TABLES["ERROR_CLASSES"].get(decoded.code, "ToolError"))
    return kind
