"""How to call one tool, worked out once from its description."""

import base64
import re
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from ._fault import Fault
from ._json import Json, as_object
from ._options import CallOptions, default_seconds
from .errors import ToolError

Safety = Literal["read", "durable", "volatile", "unprotected"]
"""What makes a second attempt safe: the tool only reads, the server keeps keys through a restart (`durable`) or only
while it runs (`volatile`), or nothing does."""

KEY_ARGUMENT = "idempotency_key"
KEY_META = "belay/idempotency-key"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def encode_header(value: str) -> str:
    plain = value.isascii() and value.isprintable() and value == value.strip()
    if value and plain and not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="


def _mirrored(schema: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The arguments that a schema marks with `x-mcp-header`."""
    for name, member in as_object(schema.get("properties")).items():
        mark = as_object(member).get("x-mcp-header")
        if isinstance(mark, str) and _HEADER_NAME.fullmatch(mark):
            yield f"mcp-param-{mark.lower()}", (*path, name)
        yield from _mirrored(as_object(member), (*path, name))


def _limit(policy: Json, name: str) -> float:
    advertised = policy.get(f"{name}Ms")
    if isinstance(advertised, int | float) and advertised > 0:
        return advertised / 1000 + default_seconds("timeoutMargin")
    return default_seconds(name)


class Plan:
    def __init__(self, tool: Mapping[str, Any]) -> None:
        schema = as_object(tool.get("inputSchema"))
        advertised = as_object(tool.get("_meta")).get("belay/policy")
        policy = as_object(advertised)
        read_only = as_object(tool.get("annotations")).get("readOnlyHint") is True
        self.declares_key = KEY_ARGUMENT in as_object(schema.get("properties"))
        self.timeout = _limit(policy, "timeout")
        self.max_timeout = _limit(policy, "maxTimeout")
        self._mirrored = list(_mirrored(schema))

        self.safety: Safety = "unprotected"
        if policy["kind"] == "read" if policy.get("kind") else read_only:
            self.safety = "read"
        elif not isinstance(advertised, dict) and self.declares_key:
            self.safety = "durable"
        elif policy.get("idempotency") in ("optional", "required", "derive"):
            self.safety = "durable" if policy.get("durable") is True else "volatile"

    def headers(self, arguments: Json) -> dict[str, str]:
        headers = {}
        for header, path in self._mirrored:
            value: Any = arguments
            for name in path:
                value = value.get(name) if isinstance(value, Mapping) else None
            if isinstance(value, str | int | float):
                headers[header] = encode_header(value if isinstance(value, str) else str(value).lower())
        return headers


class ToolCall:
    """One call's parameters, with the same key in every attempt."""

    def __init__(self, name: str, arguments: Json, options: CallOptions) -> None:
        self.name = name
        self.arguments = arguments
        self.options = options
        self.made_key: str | None = None
        """The key that the client made, if the caller gave none and the tool takes one."""

    def params(self, plan: Plan) -> Json:
        arguments, meta = dict(self.arguments), dict(self.options.get("meta") or {})
        places = (self.options.get("idempotency_key"), arguments.get(KEY_ARGUMENT), meta.get(KEY_META))
        given = [key for key in places if key not in (None, "")]
        if any(key != given[0] for key in given):
            raise Fault(ToolError("INVALID_INPUT", "The call has two different idempotency keys."), "unsent")
        if not given and (plan.declares_key or plan.safety in ("durable", "volatile")):
            self.made_key = self.made_key or str(uuid.uuid4())
        key = given[0] if given else self.made_key

        if key is not None and plan.declares_key:
            arguments[KEY_ARGUMENT] = key
        elif key is not None:
            meta[KEY_META] = key
        return {"name": self.name, "arguments": arguments, "_meta": meta}
