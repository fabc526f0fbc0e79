"""Whether to make another attempt, and what to report when there are no more."""

import random
import threading

from ._fault import Fault
from ._options import DEFAULTS, ClientOptions, default_seconds, first_given
from ._plan import Safety, ToolCall
from .errors import BelayError, Effect, TransportError

_GRAVITY = ("none", "unknown", "applied")


class RetryBudget:
    """Shared by all of a client's calls, so that retries cannot multiply the load on a server that is down."""

    def __init__(self) -> None:
        self._credits = DEFAULTS["retryBudget"]
        self._lock = threading.Lock()

    def earn(self, credits: int) -> None:
        with self._lock:
            self._credits = min(self._credits + credits, DEFAULTS["retryBudget"])

    def spend(self) -> bool:
        with self._lock:
            if self._credits < DEFAULTS["retryCost"]:
                return False
            self._credits -= DEFAULTS["retryCost"]
            return True


class Attempts:
    """The attempts of one call."""

    _last: Fault

    def __init__(self, options: ClientOptions, budget: RetryBudget) -> None:
        self.count = 0
        self._options = options
        self._budget = budget
        # The safety under which the last request went out. Connecting and listing are reads.
        self._safety: Safety = "read"
        self._effect: Effect = "none"
        self._paid_retries = 0
        self._session_renewed = False
        budget.earn(1)

    def begin(self, safety: Safety) -> bool:
        """Says whether the request may go out. A server can come back from a restart without its protection."""
        if self._effect != "none" and safety != self._safety:
            self._safety = "unprotected"
            return False
        self._safety = safety
        return True

    def succeeded(self) -> None:
        """A retry that worked was no burden, so its cost comes back."""
        if self._paid_retries:
            self._budget.earn(DEFAULTS["retryCost"])

    def failed(self, fault: Fault) -> float | None:
        """Records a failure, and gives the wait before the next attempt if there is to be one."""
        self.count += 1
        self._last = fault
        self._effect = max(self._effect, self._effect_of(fault), key=_GRAVITY.index)
        if not fault.error.retryable or not self._safe_to_resend(fault):
            return None

        if fault.session_lost:
            # Routine after a deploy, so it is free, but only once.
            renewed, self._session_renewed = self._session_renewed, True
            return None if renewed else 0

        max_attempts = self._options.get("max_attempts", DEFAULTS["maxAttempts"])
        delay = first_given(self._options.get("retry_delay"), default_seconds("retryDelay"))
        longest = first_given(self._options.get("max_retry_wait"), default_seconds("maxRetryWait"))
        asked = (fault.error.retry_after_ms or 0) / 1000
        if self._paid_retries + 1 >= max_attempts or asked > longest or not self._budget.spend():
            return None
        half = min(delay * 2.0**self._paid_retries, longest) / 2
        self._paid_retries += 1
        return min(max(asked, half) + random.random() * half, longest)

    def error(self, call: ToolCall | None) -> BelayError:
        """The last failure, as the outcome of the whole call."""
        fault, effect = self._last, self._effect
        last, own = fault.error, self._effect_of(fault)
        lost = own == "unknown" and fault.delivery == "broken" and last.code == "UPSTREAM_UNAVAILABLE"
        made_key = call.made_key if call and effect != "none" else None
        # Calling again would make another key, so it is safe only with the caller's own.
        protected = self._safe_to_resend(fault) and self._safety != "unprotected" and not made_key
        error = type(last)(
            "OUTCOME_UNKNOWN" if lost else last.code,
            last.message + ("" if own == effect else " An earlier attempt may have made the change."),
            status=last.status,
            retryable=last.retryable and (effect == "none" or protected),
            retry_after_ms=last.retry_after_ms,
            effect=effect,
            details={**last.details, "idempotencyKey": made_key} if made_key else last.details,
            request_id=last.request_id,
            tool=last.tool or (call.name if call else None),
            docs_url=last.docs_url,
            wire_code=last.wire_code,
        )
        error.answer = last.answer
        error.__cause__ = fault.__cause__
        return error

    def _effect_of(self, fault: Fault) -> Effect:
        return "none" if self._safety == "read" or fault.delivery == "unsent" else fault.error.effect

    def _safe_to_resend(self, fault: Fault) -> bool:
        if self._safety == "unprotected":
            return fault.delivery == "unsent"
        if self._safety == "volatile":
            # Whatever broke the connection may have restarted the server, which would then not know the key.
            return self._effect == "none" or not isinstance(fault.error, TransportError)
        return True
