"""Reads the failure of a server that has never heard of Belay."""

from .decode_classify import Classification, classify, sentences, without_names, wording_pattern
from .decode_reply import Json, Reply, as_object
from .decode_signals import BOUNDS, PATTERNS, Signals, parse_time
from .errors import TABLES, BelayError


def decode_wild(reply: Reply) -> BelayError:
    """`retryable` says only that the condition may clear."""
    status, headers, result, error = reply.status, reply.headers, reply.result, reply.error
    signals = header_signals(reply)
    meta = as_object(result).get("_meta")
    challenge = headers.get("www-authenticate") or str(as_object(meta).get("mcp/www_authenticate") or "")
    if result is not None:
        signals.read([result.get("structuredContent"), meta, reply.texts])
    else:
        signals.read(error or (_page_text(reply.text) if reply.json is None else reply.json))
    message = _summary(reply, signals)
    wire_code = signals.names[0] if signals.names else str(error["code"]) if error else None

    if "insufficient_scope" in challenge:
        signals.names.insert(0, "insufficient_scope")
    elif challenge and result is not None:
        signals.status = 401
    if "invalid_token" in challenge:
        signals.names.append("invalid_token")
    if "expired" in challenge:
        signals.names.append("token_expired")
    if status == 403 and headers.get("x-ratelimit-remaining") == "0":
        signals.names.append("rate_limited")
    if 300 <= status < 400 and PATTERNS["signIn"].search(headers.get("location", "")):
        signals.status = 401

    not_mcp = status < 400 and not reply.is_rpc and not isinstance(reply.json, dict) and signals.status != 401
    # A stream that ended early may be whole next time. A web page or a redirect will not.
    found = Classification("UPSTREAM_UNAVAILABLE", reply.cut) if not_mcp else classify(signals, status)
    details: Json = {}
    if found.code == "SCOPE_INSUFFICIENT" and (scope := PATTERNS["challengeScope"].search(challenge)):
        details["scope"] = scope[1]
    if error:
        details["rpcCode"] = error["code"]
    if status >= 300:
        details["status"] = status
    return BelayError(
        found.code,
        message,
        status=status,
        retryable=found.transient,
        retry_after_ms=found.retry_after_ms,
        effect="none" if _turned_away(reply) and found.code not in ("INTERNAL", "RESULT_TOO_LARGE") else "unknown",
        details=details,
        wire_code=wire_code,
        request_id=signals.request_id,
    )


def header_signals(reply: Reply) -> Signals:
    """Moments are measured from the server's own `Date`, since its clock and ours may differ."""
    signals = Signals(parse_time(reply.headers.get("date", "")) or reply.now)
    signals.read_headers(reply.headers)
    return signals


def names_lost_session(reply: Reply) -> bool:
    """A tool's own "session not found" comes with HTTP 200, and must not make a client send a write again."""
    if reply.error is None or reply.status not in (400, 404, 410, 503):
        return False
    opening = next(iter(sentences(without_names(reply.error["message"][: BOUNDS["head"]]))), "")
    # A 503 that says that the session ended may have cut a running call short.
    if reply.status == 503 and PATTERNS["ended"].search(opening):
        return False
    return wording_pattern(TABLES["SESSION_GONE"]).search(opening) is not None


def _turned_away(reply: Reply) -> bool:
    if reply.result is not None:
        return False
    if reply.status in TABLES["DOOR_STATUSES"] or names_lost_session(reply):
        return True
    return reply.status < 500 and str(as_object(reply.error).get("code")) in TABLES["DOOR_RPC_CODES"]


def _page_text(text: str) -> str:
    """Of a web page only the title counts, where it has one: the rest is boilerplate that mentions everything."""
    if not text.startswith("<"):
        return text
    page = text[: BOUNDS["json"]]
    title = PATTERNS["title"].search(page)
    return title[1] if title else PATTERNS["markup"].sub(" ", page)


def _summary(reply: Reply, signals: Signals) -> str | None:
    if reply.cut:
        return "The response ended before its answer."
    own: str = reply.error["message"] if reply.error else "\n".join(reply.texts)
    said = (own or next(iter(signals.texts + signals.names), ""))[: BOUNDS["message"]]
    if reply.is_rpc:
        return said or None
    lead = f"HTTP {reply.status}, which is not an MCP answer" if reply.status < 400 else f"HTTP {reply.status}"
    return f"{lead}: {said}" if said else lead
