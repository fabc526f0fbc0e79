"""Takes an HTTP answer apart. A field of the wrong type counts as absent."""

import json
import re
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .errors import Effect

Json = dict[str, Any]


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def as_flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_amount(value: Any) -> Any:
    return value if is_number(value) and 0 <= value <= sys.float_info.max else None


def as_effect(value: Any) -> Effect | None:
    effect: Effect | None = value if value in ("none", "applied", "unknown") else None
    return effect


def try_json(text: str) -> Any:
    """None for text that is not a JSON object or array."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


@dataclass(frozen=True)
class Reply:
    """At most one of `result`, `error` and `json` is set."""

    status: int
    headers: Mapping[str, str]
    #: Milliseconds since the epoch.
    now: float
    text: str
    result: Json | None
    error: Json | None
    #: A body that is JSON but not JSON-RPC.
    json: Any
    #: A 2xx stream or JSON text that ended before its answer.
    cut: bool

    @property
    def is_rpc(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def texts(self) -> list[str]:
        content = as_object(self.result).get("content")
        blocks = content if isinstance(content, list) else []
        return [text for block in blocks if (text := as_text(as_object(block).get("text"))) is not None]


def read_reply(status: int, headers: Mapping[str, str], body: str, now: float | None = None) -> Reply:
    headers = {name.lower(): value for name, value in headers.items()}
    text = body.removeprefix("\ufeff").lstrip()
    parsed = try_json(text)
    streamed = parsed is None and (
        text.startswith(("event:", "data:", "id:", "retry:", ":"))
        or (status < 300 and "event-stream" in headers.get("content-type", ""))
    )
    messages = _events(text) if streamed else parsed if isinstance(parsed, list) else [parsed]
    answer = next(filter(None, map(_answer_in, reversed(messages))), {})
    return Reply(
        status=status,
        headers=headers,
        now=time.time() * 1000 if now is None else now,
        text=text,
        result=answer.get("result"),
        error=answer.get("error"),
        json=None if answer else parsed,
        cut=status < 300 and not answer and parsed is None and (streamed or text.startswith("{")),
    )


def _events(text: str) -> list[Any]:
    events = re.sub(r"\r\n?", "\n", text).split("\n\n")
    return [try_json("\n".join(re.findall(r"^data:(.*)", event, re.MULTILINE))) for event in events]


def _answer_in(value: object) -> Json | None:
    message = as_object(value)
    error, result = as_object(message.get("error")), message.get("result")
    # Some serialisers write an error of zero values beside a result.
    blank = isinstance(result, dict) and not error.get("code") and not error.get("message")
    # Google's and many other APIs' errors have a numeric `code` too, but a positive one.
    if not blank and is_number(error.get("code")) and ("jsonrpc" in message or error["code"] < 0):
        return {"error": {**error, "message": as_text(error.get("message")) or ""}}
    if isinstance(result, dict) and ("jsonrpc" in message or "content" in result):
        return {"result": result}
    return None
