"""Servers in a child process."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from mcp_belay import Command, TransportError, result_value

SERVER = str(Path(__file__).parents[2] / "test/client/stdio-server.js")


@pytest.fixture
def ledger(tmp_path):
    path = tmp_path / "ledger"
    path.touch()
    return path


@pytest.fixture
def server(ledger):
    return lambda *habits, era="legacy": Command("node", [SERVER, *habits], {"LEDGER": str(ledger), "ERA": era})


def until(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_a_child_is_listed_page_by_page_and_carries_5_mb(server, client_of, era):
    client = client_of(server(era=era))
    assert len(client.list_tools()) == 5
    assert hash(client.call("echo", {"bytes": 5_000_000})["content"][0]["text"]) == hash("é€😀x" * 500_000)


def test_a_child_that_dies_in_a_write_is_restarted_for_the_next_call(server, client_of, ledger):
    client = client_of(server())
    with pytest.raises(TransportError) as raised:
        client.call("append", {"after": "exit"})
    assert (raised.value.code, raised.value.retryable, raised.value.details) == (
        "OUTCOME_UNKNOWN",
        False,
        {"exitCode": 7},
    )
    client.call("append")
    assert len(ledger.read_text().splitlines()) == 2


def test_a_timeout_cancels_the_call(server, client_of, ledger):
    with pytest.raises(TransportError, match="100 ms"):
        client_of(server()).call("append", {"after": "hang"}, timeout=0.1)
    until(Path(f"{ledger}.cancelled").exists)


@pytest.mark.parametrize("habit", ["noisy", "dies-of-probe"])
def test_a_child_with_a_bad_habit_still_answers(server, client_of, habit):
    assert "pid" in result_value(client_of(server(habit)).call("echo"))


def test_a_child_gets_its_env_and_none_of_our_secrets(server, client_of, monkeypatch):
    monkeypatch.setenv("BELAY_TEST_SECRET", "secret")
    env = result_value(client_of(server()).call("echo"))["env"]
    assert (env["ERA"], env["PATH"].endswith(os.environ["PATH"]), "BELAY_TEST_SECRET" in env) == ("legacy", True, False)


def test_a_missing_command_is_named_and_not_retried(client_of):
    with pytest.raises(TransportError, match="no-such-belay-program") as raised:
        client_of(Command("no-such-belay-program")).call("echo")
    assert (raised.value.retryable, raised.value.effect) == (False, "none")


def test_close_ends_a_stubborn_server_behind_a_wrapper(client_of):
    client = client_of(Command("sh", ["-c", '"$@"; true', "sh", "node", SERVER, "stubborn"]))
    pid = result_value(client.call("echo"))["pid"]
    assert is_running(pid)
    client.close()
    until(lambda: not is_running(pid))
