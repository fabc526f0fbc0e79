"""An MCP client that retries only what is safe."""

from ._clients import AsyncClient, Client
from ._json import result_value
from ._options import CallOptions, ClientOptions, Command, RetryEvent
from .decode import decode_failure
from .errors import AuthError, BelayError, PermissionError, RateLimitError, ScopeError, ToolError, TransportError

__all__ = [
    "AsyncClient",
    "AuthError",
    "BelayError",
    "CallOptions",
    "Client",
    "ClientOptions",
    "Command",
    "PermissionError",
    "RateLimitError",
    "RetryEvent",
    "ScopeError",
    "ToolError",
    "TransportError",
    "decode_failure",
    "result_value",
]
