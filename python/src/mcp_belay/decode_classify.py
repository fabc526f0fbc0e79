"""Turns the signals of a failure into a code, by the rules in tables.json."""

import re
from dataclasses import dataclass
from functools import cache

from .decode_reply import Json
from .decode_signals import PATTERNS, Signals, wait_in_text
from .errors import CODES, TABLES

_WORDINGS: list[Json] = TABLES["WORDINGS"]


@dataclass(frozen=True)
class Classification:
    code: str
    transient: bool
    retry_after_ms: int | None = None


@cache
def wording_pattern(source: str) -> re.Pattern[str]:
    """Compiled at first use, so that a program that meets no unknown server pays nothing."""
    return re.compile(source, re.ASCII)


def without_names(text: str) -> str:
    return PATTERNS["naming"].sub("@name", PATTERNS["url"].sub("@url", text))


def sentences(text: str) -> list[str]:
    """The text that wordings are matched against, a sentence at a time."""
    parts = PATTERNS["sentenceBreak"].split(PATTERNS["wordBreak"].sub(" ", text).lower())
    return [sentence for part in parts if (sentence := part.strip())]


def classify(signals: Signals, http_status: int) -> Classification:
    """A status gives the first verdict, then names and then prose each may give one or correct it. Hints come last."""
    prose = without_names(signals.prose)
    lower = prose.lower()
    status = http_status if http_status >= 400 else signals.status or _number_in("statusInText", lower)
    status = status or _number_in("statusInRpcCode", str(signals.rpc_code))
    rpc_code = str(signals.rpc_code or _number_in("rpcCodeInText", lower))
    coded = _by_status(status) if status else TABLES["DOOR_RPC_CODES"].get(rpc_code)
    names, words = sentences("\n".join(signals.names)), sentences(prose)

    # Many APIs answer every failure with 400 and name the real one in a field.
    verdict = coded if coded and coded["code"] != "INVALID_INPUT" else _first_match(names) or coded
    verdict = _corrected(_corrected(verdict, names) or _first_match(words), words)
    verdict = verdict or _first_said(TABLES["NAME_HINTS"], names) or _first_said(TABLES["HINTS"], names)
    verdict = verdict or _first_said(TABLES["HINTS"], words) or TABLES["LOOSE_RPC_CODES"].get(rpc_code)

    told = wait_in_text(lower, signals.now) if signals.wait_ms is None else signals.wait_ms
    verdict = verdict or {"code": "TOOL_FAILED", "transient": told is not None}
    # A refusal that says when to come back is a rate limit, whatever it is called.
    spent = verdict["code"] == "INSUFFICIENT_CREDIT"
    clears = status == 429 if spent else verdict["code"] in ("TOOL_FAILED", "NOT_PERMITTED")
    soon = told is not None and told <= TABLES["LONGEST_WINDOW_MS"] if signals.retryable is None else signals.retryable
    if (spent and soon) or (clears and signals.wait_ms is not None):
        verdict = {"code": "RATE_LIMITED"}

    code = verdict["code"]
    transient = verdict.get("transient", CODES[code]["retryable"]) if signals.retryable is None else signals.retryable
    wait_ms = told if transient else signals.wait_ms
    return Classification(code, transient, signals.reset_ms if wait_ms is None and code == "RATE_LIMITED" else wait_ms)


def _by_status(status: int) -> Json:
    return TABLES["STATUSES"].get(str(status)) or {"code": "INVALID_INPUT" if status < 500 else "UPSTREAM_UNAVAILABLE"}


def _number_in(pattern: str, text: str) -> int | None:
    match = PATTERNS[pattern].search(text)
    return int(match[match.lastindex or 0]) if match else None


def _first_said(wordings: list[Json], texts: list[str]) -> Json | None:
    return next((each for each in wordings if any(map(wording_pattern(each["pattern"]).search, texts))), None)


def _first_match(texts: list[str]) -> Json | None:
    """The earliest sentence decides, since later ones tend to guess at causes and give advice."""
    return next(filter(None, (_first_said(_WORDINGS, [sentence]) for sentence in texts)), None)


def _corrected(verdict: Json | None, texts: list[str]) -> Json | None:
    """A wording that agrees with the verdict shields it from the corrections further down the table."""
    if verdict is None:
        return None
    code = verdict["code"]
    found = _first_said([each for each in _WORDINGS if each["code"] == code or code in each.get("over", ())], texts)
    return {**verdict, **found} if found and found["code"] == code else found or verdict
