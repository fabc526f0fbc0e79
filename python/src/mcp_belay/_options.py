"""What a caller can set, and the defaults that this runtime shares with the TypeScript one."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from ssl import SSLContext
from typing import Any, TypedDict

import httpx2

from .errors import BelayError

DEFAULTS: dict[str, int] = json.loads((files(__package__) / "defaults.json").read_text("utf-8"))


def default_seconds(name: str) -> float:
    return DEFAULTS[f"{name}Ms"] / 1000


@dataclass(frozen=True)
class Command:
    """A server to start and speak to over stdio. It gets a minimal environment plus `env`."""

    command: str
    args: Sequence[str] = ()
    env: Mapping[str, str] | None = None
    cwd: str | None = None


@dataclass(frozen=True)
class RetryEvent:
    tool: str | None
    """None when connecting or listing."""
    attempt: int
    """The attempt that failed, from 1."""
    wait: float
    error: BelayError


class ClientOptions(TypedDict, total=False):
    """Times are in seconds."""

    token: str | Callable[[], str] | None
    """A bearer token, or a function that is asked for one before each request."""
    auth: httpx2.Auth | None
    headers: Mapping[str, str] | None
    verify: SSLContext | None
    """For private certificates."""
    known_tools: Sequence[Mapping[str, Any]]
    """Descriptions to fall back on for tools that the server does not list."""
    timeout: float | None
    """How long an attempt may go without an answer or progress. Default: the advertised limit and 5 s, else 5 min."""
    max_timeout: float | None
    """How far progress can extend an attempt. Default: the advertised limit and 5 s, else 1 h."""
    connect_timeout: float | None
    """The limit on connecting and on listing tools. Default: `timeout`, else 30 s."""
    max_attempts: int
    retry_delay: float
    """The first pause between attempts, which then doubles."""
    max_retry_wait: float
    """A server's wait over this is not slept: the error carries it."""
    on_retry: Callable[[RetryEvent], object] | None


class CallOptions(TypedDict, total=False):
    idempotency_key: str | None
    """Names this write, so that a server which honours keys runs it once. Default: a new key for each call."""
    timeout: float | None
    max_timeout: float | None
    on_progress: Callable[[dict[str, Any]], object] | None
    meta: Mapping[str, Any] | None
    """Added to the request's `_meta`."""


_DURATIONS = {"timeout", "max_timeout", "connect_timeout", "retry_delay", "max_retry_wait"}


def check_options(options: Mapping[str, Any], known: Mapping[str, object]) -> None:
    """A misspelt `idempotency_key` or a NaN limit would otherwise switch a safeguard off without a word."""
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"Unknown option {name!r}. The options are {', '.join(known)}.")
        if name in _DURATIONS and value is not None and not (isinstance(value, int | float) and value >= 0):
            raise ValueError(f"{name} must be a number of seconds, not {value!r}.")
        if name == "max_attempts" and not (isinstance(value, int) and value >= 1):
            raise ValueError(f"max_attempts must be a whole number from 1, not {value!r}.")


def first_given(*values: float | None) -> float:
    return next(value for value in values if value is not None)
