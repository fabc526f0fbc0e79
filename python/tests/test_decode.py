"""test/dialects/decode.test.js holds the TypeScript decoder to the same vectors."""

import json
import re
from pathlib import Path

import pytest

from mcp_belay import decode_failure
from mcp_belay.decode import is_session_loss

VECTORS = json.loads((Path(__file__).parents[2] / "test/dialects/decode-vectors.json").read_text("utf-8"))["vectors"]


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def answer_of(vector):
    message = {"jsonrpc": "2.0", "id": 1, **{name: vector[name] for name in ("result", "error") if name in vector}}
    if "failure" in vector:
        message["result"] = {"content": [{"type": "text", "text": as_text(vector["failure"])}], "isError": True}
    return vector.get("status", 200), vector.get("headers", {}), as_text(vector.get("body", message))


def field_of(error, name):
    return type(error).__name__ if name == "name" else getattr(error, re.sub("([A-Z])", r"_\1", name).lower())


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_vector(vector):
    error = decode_failure(*answer_of(vector))
    assert (error and {name: field_of(error, name) for name in vector["expect"] or ()}) == vector["expect"]
    assert is_session_loss(*answer_of(vector)) == vector.get("sessionLoss", False)


@pytest.mark.parametrize("unit", ["a", " ", "a/", "<", '{"a":', "no ", "1s "])
def test_a_failure_of_two_megabytes_is_read_from_its_ends(unit):
    error = decode_failure(*answer_of({"failure": f"{unit * (2_000_000 // len(unit))}\nPermission denied"}))
    assert error.code == "NOT_PERMITTED"
    assert len(error.message) <= 2000
