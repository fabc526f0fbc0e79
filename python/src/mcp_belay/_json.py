"""JSON on the wire, and in a result's text."""

import json
from collections.abc import Mapping
from typing import Any

from ._fault import Fault
from .errors import ToolError

Json = dict[str, Any]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _as_dict(value: object) -> Json:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


_strict = json.JSONDecoder(parse_constant=_refuse_constant)
_encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_as_dict)


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def read_message(data: bytes) -> Json:
    """Empty if the data is not a JSON object."""
    try:
        return as_object(json.loads(data))
    except ValueError, RecursionError:
        return {}


def write_message(message: Json) -> bytes:
    try:
        return _encoder.encode({"jsonrpc": "2.0", **message}).encode()
    except (TypeError, ValueError, RecursionError) as cause:
        raise Fault(ToolError("INVALID_INPUT", f"The arguments are not JSON: {cause}"), "unsent") from cause


def result_value(result: Mapping[str, Any]) -> Any:
    """A result's structured content, else its text parsed as JSON, else its text. Other content comes back as it is."""
    if (structured := result.get("structuredContent")) is not None:
        return structured
    content = result.get("content")
    if not content:
        return None
    if any(block.get("type") != "text" for block in content):
        return content
    text = "\n".join(block["text"] for block in content)
    try:
        return _strict.decode(text)
    except ValueError, RecursionError:
        return text
