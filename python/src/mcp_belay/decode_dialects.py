"""Reads the four dialects. Each reader returns None for an object that is not of its shape."""

import math
import re

from .decode_reply import Json, as_amount, as_effect, as_flag, as_object, as_text, is_number
from .errors import CODES, TABLES, BelayError, Effect

_WIRE_CODE = re.compile(r"[A-Z][A-Z0-9_]*")


def decode_belay(value: object) -> BelayError | None:
    envelope = as_object(value)
    code, retryable = as_text(envelope.get("code")), as_flag(envelope.get("retryable"))
    effect = as_effect(envelope.get("effect"))
    if code is None or retryable is None or effect is None:
        return None
    return BelayError(
        code,
        as_text(envelope.get("message")),
        status=as_amount(envelope.get("status")),
        retryable=retryable,
        retry_after_ms=as_amount(envelope.get("retryAfterMs")),
        effect=effect,
        details=as_object(envelope.get("details")),
        wire_code=code,
        request_id=as_text(envelope.get("requestId")),
        tool=as_text(envelope.get("tool")),
        docs_url=as_text(envelope.get("docsUrl")),
    )


def _truth_in(details: Json, implied: str) -> tuple[str, Effect | None]:
    """Where a vendor's code cannot say it all, Belay's own code and effect ride in the details."""
    code, effect = as_text(details.get("code")), as_effect(details.get("effect"))
    return (code, effect) if code is not None and effect else (implied, None)


def decode_aeris(body: Json, status: int) -> BelayError | None:
    envelope = as_object(body.get("error_envelope"))
    wire_code = as_text(envelope.get("code"))
    if wire_code is None:
        return None
    details = as_object(envelope.get("details"))
    code, effect = _truth_in(details, TABLES["FROM_AERIS"].get(wire_code, wire_code))
    return BelayError(
        code,
        as_text(envelope.get("message", body.get("error"))),
        status=status,
        retryable=as_flag(envelope.get("retryable")),
        retry_after_ms=as_amount(envelope.get("retry_after_ms")),
        effect=effect,
        details=details,
        wire_code=wire_code,
        request_id=as_text(body.get("request_id")),
        tool=as_text(body.get("tool")),
        docs_url=as_text(envelope.get("docs_url")),
    )


def decode_revspire(body: Json) -> BelayError | None:
    wire_code, retryable = as_text(body.get("code")) or "", as_flag(body.get("retryable"))
    if retryable is None or not is_number(body.get("status")):
        return None
    if "details" not in body or not _WIRE_CODE.fullmatch(wire_code):
        return None
    details = as_object(body["details"])
    code, effect = _truth_in(details, TABLES["FROM_REVSPIRE"].get(wire_code, wire_code))
    return BelayError(
        code,
        as_text(body.get("message")),
        status=body["status"],
        retryable=retryable,
        retry_after_ms=as_amount(details.get("retryAfterMs")),
        effect=effect,
        details=details,
        wire_code=wire_code,
    )


def decode_autociso(body: Json, status: int) -> BelayError | None:
    wire_code = as_text(body.get("error")) or ""
    if not _WIRE_CODE.fullmatch(wire_code) or not body.keys() <= set(TABLES["AUTOCISO_FIELDS"]):
        return None
    fields = {name: value for name, value in body.items() if name != "error"}
    locked = fields.get("reason") == "FEATURE_NOT_ENTITLED"
    more = as_object(fields.get("detail"))
    code, effect = _truth_in(
        more, "ENTITLEMENT_LOCKED" if locked else TABLES["FROM_AUTOCISO"].get(wire_code, wire_code)
    )
    told = [f"{name}: {value}" for name, value in fields.items() if isinstance(value, str) or is_number(value)]
    meaning = CODES[code]["meaning"] if code in CODES else code
    retryable, wait_ms = as_flag(more.get("retryable")), as_amount(more.get("retryAfterMs"))
    if wait_ms is None and (seconds := as_amount(fields.get("retryAfterSeconds"))) is not None:
        wait_ms = math.ceil(seconds) * 1000
    return BelayError(
        code,
        as_text(more.get("text")) or (f"{meaning} ({', '.join(told)})" if told else meaning),
        status=status,
        # An in-band limit's window can be an hour long, so only an HTTP 429 is retried.
        retryable=status == 429 if retryable is None else retryable,
        retry_after_ms=wait_ms,
        # With no `detail`, an oversize result may be a read's or a write's.
        effect=effect or ("unknown" if code == "RESULT_TOO_LARGE" else None),
        details={**fields, **more},
        wire_code=wire_code,
        request_id=as_text(more.get("requestId")),
        tool=as_text(fields.get("tool")),
    )
