"""The Python twin of calls.js. Both clients are the asynchronous ones."""

import asyncio
import sys
import time

import mcp

import mcp_belay

kind, url, size = sys.argv[1], sys.argv[2], int(sys.argv[3])


async def call_belay(client, arguments):
    return (await client.call("echo", arguments))["content"][0]["text"]


async def call_official(client, arguments):
    return (await client.call_tool("echo", arguments)).content[0].text


async def main():
    connect, call = {"belay": (mcp_belay.AsyncClient, call_belay), "official": (mcp.Client, call_official)}[kind]
    async with connect(url) as client:
        for seconds in sys.stdin:
            start, calls = time.perf_counter(), 0
            while time.perf_counter() - start < float(seconds):
                text = await call(client, {"text": str(calls), "bytes": size})
                if not text.startswith(f"echo:{calls};") or len(text) < size * 0.9:
                    raise RuntimeError("A wrong answer came.")
                calls += 1
            print(calls / (time.perf_counter() - start), flush=True)


asyncio.run(main())
