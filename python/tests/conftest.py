"""Scripted servers, and the two clients behind one blocking face so that each test runs on both."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from mcp_belay import AsyncClient, BelayError, Client

FIXTURES = Path(__file__).parents[2] / "test/fixtures"


class Scenario:
    def __init__(self, http, url):
        self._http = http
        self.url = url

    def seen(self, method=None):
        return [
            request for request in self._http.get(f"{self.url}/seen").json() if method in (None, request.get("method"))
        ]

    def restart(self):
        self._http.post(f"{self.url}/restart")


@pytest.fixture(scope="session")
def start():
    command = ["node", FIXTURES / "scripted-server.js"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
        httpx2.Client() as http,
    ):
        base = server.stdout.readline().strip()
        yield lambda **script: Scenario(http, http.post(base, json=script).text)


class Threaded(Client):
    def together(self, count, *call):
        def outcome(_):
            try:
                return self.call(*call)
            except BelayError as error:
                return error

        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(outcome, range(count)))


class Awaited:
    def __init__(self, target, **options):
        self._client = AsyncClient(target, **options)
        self._runner = asyncio.Runner()

    def __getattr__(self, name):
        return lambda *args, **options: self._runner.run(getattr(self._client, name)(*args, **options))

    def together(self, count, *call):
        async def gather():
            return await asyncio.gather(*(self._client.call(*call) for _ in range(count)), return_exceptions=True)

        return self._runner.run(gather())


@pytest.fixture(params=[Threaded, Awaited], ids=["sync", "async"])
def client_of(request):
    clients = []

    def make(target, **options):
        clients.append(request.param(target, **{"retry_delay": 0.001, "connect_timeout": 30, **options}))
        return clients[-1]

    yield make
    for client in clients:
        client.close()
        if isinstance(client, Awaited):
            client._runner.close()
