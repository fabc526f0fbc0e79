"""A server in a child process. Threads serve its pipes, so that both clients wait on it in the same way."""

import atexit
import contextlib
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from typing import IO

from ._deadline import Deadline
from ._fault import Fault, connection_fault
from ._io import Io, Mailbox
from ._json import Json, read_message, write_message
from ._options import Command, default_seconds
from ._wire import OnMessage, progress_token, reply_to, result_of

_INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"),
    *("APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE"),
)


class StdioWire:
    def __init__(self, server: Command, io: Io) -> None:
        self.stale = False
        self.version: str | None = None
        self._io = io
        self._waiting: dict[object, Mailbox] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(server.env or {})
        # Windows finds `npx.cmd` only this way.
        program = shutil.which(server.command) if os.name == "nt" else None
        try:
            self._child = subprocess.Popen(
                [program or server.command, *server.args],
                cwd=server.cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as cause:
            raise connection_fault("unsent", f"Could not start {server.command}: {cause}", retryable=False) from cause
        atexit.register(self._stop_group)
        reader = threading.Thread(target=self._read, args=[self._child.stdout], daemon=True)
        reader.start()
        threading.Thread(target=self._write, args=[self._child.stdin], daemon=True).start()
        threading.Thread(target=self._watch, args=[reader], daemon=True).start()

    async def request(self, message: Json, headers: dict[str, str], deadline: Deadline, on_message: OnMessage) -> Json:
        mailbox = self._waiting[message["id"]] = self._io.mailbox()
        try:
            await self.notify(message, deadline)
            while True:
                item = await mailbox.get(deadline.left())
                if isinstance(item, Fault):
                    raise item
                if "method" not in item:
                    return result_of(item, {})
                await on_message(item)
        except TimeoutError:
            raise deadline.fault() from None
        finally:
            del self._waiting[message["id"]]

    async def notify(self, message: Json, deadline: Deadline) -> None:
        if self.stale:
            raise connection_fault("unsent", f"The server has exited ({self._child.returncode}).")
        self._outbox.put(write_message(message))

    async def close(self) -> None:
        exited = self._waiting[object()] = self._io.mailbox()
        for stop in (self._end_input, self._stop_group, lambda: self._stop_group(kill=True)):
            if self.stale:
                return
            stop()
            with contextlib.suppress(TimeoutError):
                await exited.get(default_seconds("closeStep"))

    def _stop_group(self, kill: bool = False) -> None:
        """A wrapper such as `npx` or `sh` may not pass a signal on to the server."""
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/pid", str(self._child.pid), "/t", "/f"], capture_output=True)
        else:
            with contextlib.suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL if kill else signal.SIGTERM)

    def _end_input(self) -> None:
        self._outbox.put(None)

    def _write(self, stdin: IO[bytes]) -> None:
        # A failed write means that the child is gone, which its exit reports.
        with contextlib.suppress(OSError), stdin:
            while (line := self._outbox.get()) is not None:
                stdin.write(line + b"\n")
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        """Anything that is not for a waiting request is a banner, a log line or a notification of no use here."""
        with stdout:
            for line in stdout:
                message = read_message(line)
                if "method" not in message:
                    addressee = message.get("id") if "result" in message or "error" in message else None
                elif "id" in message:
                    self._outbox.put(write_message(reply_to(message)))
                    continue
                else:
                    addressee = progress_token(message)
                if isinstance(addressee, int) and (mailbox := self._waiting.get(addressee)):
                    mailbox.put(message)

    def _watch(self, reader: threading.Thread) -> None:
        code = self._child.wait()
        self.stale = True
        self._end_input()
        self._stop_group()
        # An answer may still be in the pipe, which a grandchild could hold open for ever.
        reader.join(default_seconds("closeStep"))
        self._stop_group(kill=True)
        atexit.unregister(self._stop_group)
        for mailbox in list(self._waiting.values()):
            message = f"The server exited ({code}) before it answered."
            mailbox.put(connection_fault("broken", message, details={"exitCode": code}))
