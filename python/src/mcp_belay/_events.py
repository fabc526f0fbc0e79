"""Server-sent events. httpx's own reader cannot show an event that was never closed, nor one over its size limit."""

from collections.abc import Sequence

from ._options import DEFAULTS


class EventReader:
    def __init__(self) -> None:
        self.last_id: str | None = None
        self.retry_seconds = 0.0
        self._line = bytearray()
        self._data: list[bytes] = []
        self._is_message = True
        self._after_return = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each message event that this chunk closes."""
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        events = []
        for piece in chunk.splitlines(keepends=True):
            self._line += piece
            if not piece.endswith((b"\n", b"\r")):
                break
            line = bytes(self._line).rstrip(b"\r\n")
            self._line.clear()
            if line:
                self._field(line)
                continue
            if self._is_message and (data := b"\n".join(self._data)):
                events.append(data)
            self._data, self._is_message = [], True
        return events

    def unclosed(self, ended: bool) -> bytes:
        """The event in progress, if it could be a whole JSON object."""
        data: Sequence[bytes | bytearray] = [*self._data, self._line] if self._line.startswith(b"data:") else self._data
        if not (self._is_message and data and data[-1].endswith(b"}")):
            return b""
        if not ended and (len(data) > 1_000 or sum(map(len, data)) > DEFAULTS["maxUnclosedEvent"]):
            return b""
        return b"\n".join(part.removeprefix(b"data:") for part in data)

    def _field(self, line: bytes) -> None:
        name, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        value = value.removeprefix(b" ")
        if name == b"data":
            self._data.append(value)
        elif name == b"event":
            self._is_message = value in (b"", b"message")
        elif name == b"id":
            self.last_id = value.decode(errors="replace")
        elif name == b"retry" and value.isdigit():
            self.retry_seconds = float(value) / 1000
