"""What the shared vectors cannot say of the HTTP transport."""

import asyncio
import base64
import pickle

import httpx2
import pytest

from mcp_belay import AsyncClient, BelayError, Client, ToolError, TransportError, result_value

eras = pytest.mark.parametrize("era", ["modern", "legacy"])


def calling(*steps):
    return {"tools/call": steps}


@eras
def test_long_integers_stay_exact(start, client_of, era):
    result = client_of(start(era=era).url).call("read", {"id": 9007199254740993})
    assert result_value(result)["params"]["arguments"] == {"id": 9007199254740993}


def test_a_12_mb_result_arrives_intact(start, client_of):
    result = client_of(start(steps=calling({"bytes": 12_000_000})).url).call("read")
    assert hash(result_value(result)) == hash("é€😀x" * 1_200_000)


def test_a_json_rpc_error_reaches_the_caller_and_can_be_pickled(start, client_of):
    error = {"code": -32063, "message": "Custom fault", "data": {"hint": "kept"}}
    with pytest.raises(ToolError, match="Custom fault") as raised:
        client_of(start(steps=calling({"error": error})).url).call("write")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.answer, copy.effect, copy.tool) == (error, "unknown", "write")


def test_ten_writes_after_a_restart_share_one_new_session(start, client_of):
    server = start(era="legacy")
    client = client_of(server.url)
    client.list_tools()
    server.restart()
    assert [outcome for outcome in client.together(10, "write") if isinstance(outcome, BaseException)] == []
    assert [request["headers"].get("mcp-session-id") for request in server.seen("initialize")] == [None, None]
    sessions = [call["headers"]["mcp-session-id"] for call in server.seen("tools/call")]
    assert sessions.count(sessions[-1]) == 10


def test_progress_restarts_the_timeout_even_after_late_headers(start, client_of):
    server = start(steps=calling({"delayMs": 2000, "progress": 1, "everyMs": 2100}))
    steps = []
    client_of(server.url).call("write", timeout=4, on_progress=steps.append)
    assert steps == [{"progress": 1}]


@eras
def test_max_timeout_ends_a_call_that_keeps_reporting(start, client_of, era):
    server = start(era=era, steps=calling({"progress": 1000, "everyMs": 20}))
    with pytest.raises(TransportError) as raised:
        client_of(server.url).call("write", max_timeout=0.3)
    assert (raised.value.code, raised.value.details) == ("TIMEOUT", {"layer": "client", "timeoutMs": 300})
    assert len(server.seen("notifications/cancelled")) == (era == "legacy")


@eras
def test_cancelling_a_task_reaches_the_server(start, era):
    server = start(era=era, steps=calling("stall"))

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    async def main():
        async with AsyncClient(server.url) as client:
            task = asyncio.create_task(client.call("read"))
            await until(lambda: server.seen("tools/call"))
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            await until(lambda: server.seen("tools/call")[0]["closed"])

    asyncio.run(main())
    assert (len(server.seen("tools/call")), len(server.seen("notifications/cancelled"))) == (1, era == "legacy")


def test_the_blocking_client_works_inside_a_running_loop(start):
    async def main():
        with Client(start().url) as client:
            return client.call("read", {"n": 1})

    assert result_value(asyncio.run(main()))["params"]["arguments"] == {"n": 1}


def test_token_headers_meta_and_marked_arguments_reach_the_server(start, client_of):
    server = start()
    tokens = iter(["t1", "t2", "t3\n"])
    client = client_of(server.url, token=lambda: next(tokens), headers={"X-Team": "blue"})
    region = "é\r\nX-Team: red"
    client.call("read", {"region": region}, meta={"acme/trace": 1})
    (call,) = server.seen("tools/call")
    assert (call["headers"]["authorization"], call["headers"]["x-team"]) == ("Bearer t3", "blue")
    assert call["headers"]["mcp-param-region"] == f"=?base64?{base64.b64encode(region.encode()).decode()}?="
    assert call["params"]["_meta"]["acme/trace"] == 1


def test_auth_renews_a_refused_token(start, client_of):
    class Renewing(httpx2.Auth):
        def auth_flow(self, request):
            if (yield request).status_code == 401:
                request.headers["authorization"] = "Bearer new"
                yield request

    server = start(steps=calling({"status": 401, "body": ""}, "ok"))
    client_of(server.url, auth=Renewing()).call("write")
    assert [call["headers"].get("authorization") for call in server.seen("tools/call")] == [None, "Bearer new"]


def test_a_redirect_is_followed_only_within_its_origin(start, client_of):
    def redirect(location):
        return start(steps={"server/discover": [{"status": 307, "headers": {"location": location}}]}).url

    moved, foreign = start(), start()
    client_of(redirect(moved.url), token="secret").call("read")
    assert len(moved.seen("tools/call")) == 1
    client_of(redirect(foreign.url.replace("127.0.0.1", "localhost")), token="secret").call("read")
    assert foreign.seen() == []


@pytest.mark.parametrize("arguments", [{"at": object()}, {"n": float("nan")}, {"idempotency_key": "b"}])
def test_bad_arguments_are_refused_unsent(start, client_of, arguments):
    server = start()
    with pytest.raises(ToolError) as raised:
        client_of(server.url).call("declares_key", arguments, idempotency_key="a")
    assert (raised.value.code, raised.value.effect, server.seen("tools/call")) == ("INVALID_INPUT", "none", [])


def test_a_closed_client_has_ended_its_session_and_sends_nothing(start, client_of):
    server = start(era="legacy")
    client = client_of(server.url)
    client.list_tools()
    client.close()
    with pytest.raises(BelayError, match="closed"):
        client.call("read")
    assert (len(server.seen("DELETE")), server.seen("tools/call")) == (1, [])


@pytest.mark.parametrize(
    ("url", "options", "reason"),
    [
        ("localhost:7420/mcp", {}, "must start with http://"),
        ("http://127.0.0.1:port/mcp", {}, "must start with http://"),
        (None, {}, "must start with http://"),
        ("http://ana:secret@127.0.0.1/mcp", {}, "not in the URL"),
        ("http://127.0.0.1/mcp", {"timeout": float("nan")}, "timeout"),
        ("http://127.0.0.1/mcp", {"max_attempts": 0}, "max_attempts"),
        ("http://127.0.0.1/mcp", {"tokn": "a"}, "Unknown option 'tokn'"),
    ],
)
def test_bad_settings_are_refused_at_once(url, options, reason):
    with pytest.raises((ValueError, TypeError), match=reason):
        Client(url, **options)
