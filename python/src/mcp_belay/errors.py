"""The errors that a client raises."""

import json
import math
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, Literal

Effect = Literal["none", "applied", "unknown"]

#: The code table and the decoder's rules, written from the TypeScript source.
TABLES: dict[str, Any] = json.loads(files(__package__).joinpath("tables.json").read_text("utf-8"))
CODES: dict[str, dict[str, Any]] = TABLES["CODES"]


def _error_status(status: object) -> int | None:
    return status if isinstance(status, int) and 400 <= status <= 599 else None


class BelayError(Exception):
    """A failed call. Whatever is not given comes from the code's row; an unknown code is the tool's own "no"."""

    def __init__(
        self,
        code: str,
        message: str | None = None,
        *,
        status: int | None = None,
        retryable: bool | None = None,
        retry_after_ms: float | None = None,
        effect: Effect | None = None,
        details: Mapping[str, Any] | None = None,
        request_id: str | None = None,
        tool: str | None = None,
        docs_url: str | None = None,
        wire_code: str | None = None,
    ) -> None:
        row = CODES.get(code, CODES["TOOL_FAILED"])
        self.code = code
        self.message: str = row["meaning"] if message is None else message
        # Both arguments, so that pickling and copying can make the error again.
        super().__init__(code, self.message)
        self.details: dict[str, Any] = dict(details or {})
        route_status = _error_status(status or self.details.get("status")) if code == "UPSTREAM_ERROR" else None
        self.status: int = route_status or _error_status(status) or row["status"]
        if retryable is None:
            retryable = route_status in TABLES["TRANSIENT_STATUSES"] if route_status else row["retryable"]
        self.retryable: bool = retryable
        self.retry_after_ms = retry_after_ms
        self.effect: Effect = effect or row["effect"]
        self.request_id = request_id
        self.tool = tool
        self.docs_url = docs_url
        #: The server's own spelling of the code.
        self.wire_code = wire_code
        #: The result, JSON-RPC error or JSON body that this error was read from.
        self.answer: Any = None

    def __str__(self) -> str:
        return self.message

    @property
    def retry_after_seconds(self) -> int | None:
        return None if self.retry_after_ms is None else math.ceil(self.retry_after_ms / 1000)

    @property
    def scope(self) -> str | None:
        return self._text("scope")

    @property
    def reason(self) -> str | None:
        return self._text("reason")

    @property
    def feature(self) -> str | None:
        return self._text("feature")

    @property
    def limit(self) -> float | None:
        value = self.details.get("limit")
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None

    def _text(self, field: str) -> str | None:
        value = self.details.get(field)
        return value if isinstance(value, str) else None


class AuthError(BelayError):
    """The token is missing, invalid or expired."""


class ScopeError(BelayError):
    """The token lacks a scope."""


class PermissionError(BelayError):
    """The caller or its organisation may not do this."""


class RateLimitError(BelayError):
    """A rate limit was reached."""


class TransportError(BelayError):
    """The network or a proxy failed, not the MCP server."""


class ToolError(BelayError):
    """Any other failure of a call."""
