"""One failed attempt."""

from typing import Any, Literal

from .errors import BelayError, TransportError

Delivery = Literal["unsent", "broken", "answered"]
"""What is known of a request: it provably reached no tool, its answer was lost, or it was answered."""


class Fault(Exception):
    """Callers only ever see its `error`."""

    def __init__(
        self, error: BelayError, delivery: Delivery, *, session_lost: bool = False, http_status: int | None = None
    ) -> None:
        super().__init__(error.message)
        self.error = error
        self.delivery = delivery
        self.session_lost = session_lost
        self.http_status = http_status

    def delivered(self, delivery: Delivery) -> Fault:
        fault = Fault(self.error, delivery, session_lost=self.session_lost, http_status=self.http_status)
        fault.__cause__ = self.__cause__
        return fault


def connection_fault(delivery: Literal["unsent", "broken"], message: str, **fields: Any) -> Fault:
    """The connection failed, before the request left or after."""
    effect: Literal["none", "unknown"] = "none" if delivery == "unsent" else "unknown"
    return Fault(TransportError("UPSTREAM_UNAVAILABLE", message, effect=effect, **fields), delivery)


def closed_fault() -> Fault:
    return connection_fault("unsent", "The client was closed.", retryable=False)
