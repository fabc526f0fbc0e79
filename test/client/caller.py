"""Makes calls for the JavaScript tests. Each line of stdin is [tool, arguments, count, width]."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor

from mcp_belay import AsyncClient, BelayError, Client, result_value

mode, url = sys.argv[1:]


def failure(error):
    fields = {"code": error.code, "effect": error.effect, "retryable": error.retryable}
    return {"error": {**fields, "name": type(error).__name__, "retryAfterSeconds": error.retry_after_seconds}}


def serve_blocking():
    def outcome(tool, arguments):
        try:
            return {"value": result_value(client.call(tool, arguments))}
        except BelayError as error:
            return failure(error)

    with Client(url, retry_delay=0.001) as client:
        for tool, arguments, count, width in map(json.loads, sys.stdin):
            with ThreadPoolExecutor(width) as pool:
                print(json.dumps(list(pool.map(outcome, [tool] * count, [arguments] * count))), flush=True)


async def serve_async():
    async def outcome(tool, arguments, slots):
        try:
            async with slots:
                return {"value": result_value(await client.call(tool, arguments))}
        except BelayError as error:
            return failure(error)

    async with AsyncClient(url, retry_delay=0.001) as client:
        for tool, arguments, count, width in map(json.loads, sys.stdin):
            slots = asyncio.Semaphore(width)
            print(
                json.dumps(await asyncio.gather(*(outcome(tool, arguments, slots) for _ in range(count)))), flush=True
            )


serve_blocking() if mode == "sync" else asyncio.run(serve_async())
