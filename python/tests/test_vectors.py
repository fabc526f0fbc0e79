"""test/client/vectors.test.js holds the TypeScript client to the same file."""

import json
import re
from pathlib import Path

import pytest

from mcp_belay import BelayError, result_value

VECTORS = json.loads((Path(__file__).parents[2] / "test/client/retry-vectors.json").read_text())
CASES = [
    pytest.param({**vector, "era": era}, id=f"{era}: {vector['name']}")
    for vector in VECTORS
    for era in ("modern", "legacy")
    if vector.get("era", era) == era
]


def snake(name):
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def python_options(options):
    return {
        snake(name.removesuffix("Ms")): value / 1000 if name.endswith("Ms") else value
        for name, value in options.items()
    }


@pytest.mark.parametrize("vector", CASES)
def test_vector(vector, start, client_of):
    server = start(**vector)
    retries = []
    options = python_options(vector.get("options", {}))
    client = client_of(server.url, known_tools=vector.get("knownTools", ()), on_retry=retries.append, **options)
    given_key = vector.get("idempotencyKey")

    error = None
    if "error" in vector:
        with pytest.raises(BelayError) as raised:
            client.call(vector["tool"], {"n": 1}, idempotency_key=given_key)
        error = raised.value
        expected = {**vector["error"], "tool": vector["tool"]}
        assert {
            name: type(error).__name__ if name == "name" else getattr(error, snake(name)) for name in expected
        } == expected
    else:
        result = client.call(vector["tool"], {"n": 1}, idempotency_key=given_key)
        assert result_value(result)["params"]["arguments"]["n"] == 1

    assert {method: len(server.seen(method)) for method in vector["sent"]} == vector["sent"]
    calls = server.seen("tools/call")
    assert len({(call["headers"].get("mcp-session-id"), call["id"]) for call in calls}) == len(calls)

    in_meta = {call["params"]["_meta"].get("belay/idempotency-key") for call in calls} or {None}
    in_arguments = {call["params"]["arguments"].get("idempotency_key") for call in calls} or {None}
    (key,), (unused,) = (in_arguments, in_meta) if vector.get("key") == "argument" else (in_meta, in_arguments)
    assert unused is None
    assert bool(key) == ("key" in vector)
    if given_key:
        assert key == given_key
    elif key and error:
        assert error.details["idempotencyKey"] == key

    for index, (least, most) in enumerate(vector.get("waitsMs", ())):
        assert least <= retries[index].wait * 1000 <= most
        assert calls[index + 1]["at"] - calls[index]["at"] >= least - 2
