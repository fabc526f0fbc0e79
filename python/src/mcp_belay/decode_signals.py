"""Gathers what a failure says about itself, from wherever its server put it."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import islice

from .decode_reply import try_json
from .errors import TABLES

PATTERNS: dict[str, re.Pattern[str]] = {
    name: re.compile(source, re.ASCII) for name, source in TABLES["PATTERNS"].items()
}
BOUNDS: dict[str, int] = TABLES["BOUNDS"]
_UNIT_MS: dict[str, int] = TABLES["UNIT_MS"]

# No server means a wait of 31 years: a number this large is a moment, in seconds or milliseconds since the epoch.
_EPOCH_SECONDS = 1e9
_EPOCH_MS = 1e12


def _unit_ms(unit: str) -> int:
    return _UNIT_MS.get(unit[:3]) or _UNIT_MS[unit[0]]


def _rounded(ms: float) -> int:
    return int(ms + 0.5)


def _until(moment: float | None, now: float) -> int | None:
    return _rounded(moment - now) if moment is not None and moment >= now else None


def parse_time(text: str) -> float | None:
    """Milliseconds since the epoch, for an HTTP date or an ISO 8601 time with its zone."""
    try:
        if PATTERNS["isoTime"].search(text.lower()):
            return datetime.fromisoformat(text.upper()).timestamp() * 1000
        if PATTERNS["httpTime"].search(text.lower()):
            return parsedate_to_datetime(text).replace(tzinfo=UTC).timestamp() * 1000
    except ValueError, OverflowError:
        pass
    return None


def parse_wait(text: str, now: float, unit: str = "s") -> int | None:
    """Reads a number of `unit`s, a duration such as `1m30s`, or a moment. A moment that has passed names no wait."""
    value = text.strip().lower()
    if PATTERNS["duration"].search(value):
        return _rounded(sum(float(amount) * _unit_ms(name) for amount, name in PATTERNS["durationPart"].findall(value)))
    if not PATTERNS["number"].search(value):
        return _until(parse_time(value), now)
    amount = float(value)
    if amount >= _EPOCH_MS:
        return _until(amount, now)
    return _until(amount * 1000, now) if amount >= _EPOCH_SECONDS and unit == "s" else _rounded(amount * _unit_ms(unit))


def wait_in_text(text: str, now: float) -> int | None:
    match = PATTERNS["waitInText"].search(text) or PATTERNS["timeInText"].search(text)
    return parse_wait(re.sub(r"(?:,? and|,) ?$", "", match[match.lastindex or 0]), now) if match else None


def _plain(field: str) -> str:
    return re.sub(r"[^a-z0-9]", "", field[:64].lower())


def _ends(text: str) -> str:
    """The two ends of a long text: a message leads with its cause, and a traceback ends with it."""
    head, tail = BOUNDS["head"], BOUNDS["tail"]
    return f"{text[:head]}\n{text[-tail:]}" if len(text) > head + tail else text


class Signals:
    """The first signal of each kind counts."""

    def __init__(self, now: float) -> None:
        self.now = now
        #: Identifiers, such as `rate_limited` or `ThrottlingException`.
        self.names: list[str] = []
        self.texts: list[str] = []
        self.status: int | None = None
        self.rpc_code: int | None = None
        self.retryable: bool | None = None
        self.request_id: str | None = None
        self.wait_ms: int | None = None
        #: When a rate limit's window ends. Servers send it with every answer, so alone it is no reason to wait.
        self.reset_ms: int | None = None
        self._budget = BOUNDS["values"]

    @property
    def prose(self) -> str:
        return _ends("\n".join(self.texts))

    def read_headers(self, headers: Mapping[str, str]) -> None:
        # The most exact first: `Retry-After-Ms` comes beside a rounded `Retry-After`.
        for name in sorted(headers, key=lambda name: not name.endswith("-ms")):
            self._read_advice(_plain(name), headers[name])
        if reset := PATTERNS["rateLimitReset"].search(headers.get("ratelimit", "")):
            self._read_advice("reset", reset[1])
        if aws_type := headers.get("x-amzn-errortype", "").partition(":")[0]:
            self.names.append(aws_type)

    def read(self, value: object, field: str = "", depth: int = 0) -> None:
        if depth > BOUNDS["depth"] or not self._spend() or PATTERNS["echoField"].search(field):
            return
        if isinstance(value, list):
            for item in value[: BOUNDS["values"]]:
                self.read(item, field, depth + 1)
        elif isinstance(value, dict):
            if isinstance(value.get("code"), int) and isinstance(value.get("details"), list):
                self.status = self.status or TABLES["GRPC_STATUSES"].get(str(value["code"]))
            for key, item in islice(value.items(), BOUNDS["values"]):
                self.read(item, _plain(key), depth + 1)
        elif value is not None:
            is_code = self._read_field(field, str(value))
            if not is_code and isinstance(value, str) and PATTERNS["textField"].search(field):
                self._read_text(value, depth)

    def _spend(self) -> bool:
        self._budget -= 1
        return self._budget >= 0

    def _read_field(self, field: str, value: str) -> bool:
        """Returns whether the value was a code of some kind, as opposed to words."""
        if len(value) > 200:
            return False
        self._read_advice(field, value)
        if value.lower() in ("true", "false"):
            return True
        if re.fullmatch(r"-?[0-9]+", value):
            number = int(value) if PATTERNS["statusField"].search(field) else 0
            if 400 <= number <= 599:
                self.status = self.status or number
            if number < 0:
                self.rpc_code = self.rpc_code or number
            return True
        named = PATTERNS["nameField"].search(field) or (
            PATTERNS["classField"].search(field) and value.endswith(("Error", "Exception"))
        )
        name = PATTERNS["lastName"].search(value) if named and not re.search(r"\s", value) else None
        if name:
            self.names.append(name[1])
        return name is not None

    def _read_advice(self, field: str, value: str) -> None:
        if self.wait_ms is None and (wait := PATTERNS["waitField"].search(field)):
            self.wait_ms = parse_wait(value, self.now, wait[1] or "s")
        if self.reset_ms is None and (reset := PATTERNS["resetField"].search(field)):
            self.reset_ms = parse_wait(value, self.now, reset[1] or "s")
        if self.retryable is None and PATTERNS["flagField"].search(field):
            self.retryable = {"true": True, "false": False}.get(value.lower())
        if self.request_id is None and PATTERNS["requestIdField"].search(field):
            self.request_id = value

    def _read_text(self, text: str, depth: int) -> None:
        """A text is often another API's JSON, whole or after a few words."""
        start, end = text.find("{"), text.rfind("}") + 1
        fits = start >= 0 and len(text) <= BOUNDS["json"]
        inner = try_json(text) if fits else None
        if inner is None:
            inner = try_json(text[start:end]) if fits else None
            words = _ends(text if inner is None else f"{text[:start]}\n{text[end:]}").strip()
            if words:
                self.texts.append(words)
            for field, quoted, bare in PATTERNS["printedField"].findall(words):
                if not self._spend():
                    break
                if not PATTERNS["echoField"].search(_plain(field)):
                    self._read_field(_plain(field), quoted or bare)
        self.read(inner, "", depth + 1)
