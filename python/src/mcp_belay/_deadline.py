"""An attempt's time limit."""

import threading
import time

from ._fault import Fault
from .errors import TransportError

# Sockets and locks refuse an infinite wait.
_LONGEST_WAIT = threading.TIMEOUT_MAX / 10_000


class Deadline:
    """Progress restarts `timeout`, up to `max_timeout`."""

    def __init__(self, timeout: float, max_timeout: float | None = None) -> None:
        self._timeout = timeout
        self._max_timeout = timeout if max_timeout is None else max_timeout
        self._started = self._progressed = time.monotonic()

    def progress(self) -> None:
        self._progressed = time.monotonic()

    def left(self) -> float:
        """The seconds that remain. Raises if there are none."""
        left = min(self._progressed + self._timeout, self._started + self._max_timeout) - time.monotonic()
        if left <= 0:
            raise self.fault()
        return min(left, _LONGEST_WAIT)

    def longest_silence(self) -> float:
        """The most that `left` can ever be from now on. Raises if no time remains."""
        return max(self.left(), min(self._timeout, self._started + self._max_timeout - time.monotonic(), _LONGEST_WAIT))

    def fault(self) -> Fault:
        idle = self._progressed + self._timeout <= self._started + self._max_timeout
        limit_ms = round((self._timeout if idle else self._max_timeout) * 1000)
        message = f"No answer came within the client's limit of {limit_ms} ms."
        return Fault(TransportError("TIMEOUT", message, details={"layer": "client", "timeoutMs": limit_ms}), "broken")
