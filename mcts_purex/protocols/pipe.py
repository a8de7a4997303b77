"""Lines to and from an outside engine, which may crash, hang or flood."""

import contextlib
import queue
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence

import psutil

MAX_LINE, MAX_LINES, MAX_REPLY = 1 << 16, 200_000, 1 << 26


class EngineFault(Exception):
    """The engine broke the protocol or the rules. The message completes "it ..."."""


class EngineTimeout(EngineFault):
    pass


def kill_tree(process: psutil.Process, itself: bool = True) -> None:
    with contextlib.suppress(psutil.Error):
        for victim in [*process.children(recursive=True), *[process] * itself]:
            with contextlib.suppress(psutil.Error):
                victim.kill()


class Pipe:
    def __init__(self, command: Sequence[str]) -> None:
        try:
            self.process = psutil.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise EngineFault(f"could not be started: {error.strerror}") from None
        self.closed = False
        self.unread: queue.Queue[str] = queue.Queue(1000)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with self.process.stdout as output:
            while not self.closed:
                self.unread.put(line := output.readline(MAX_LINE))
                if not line:
                    break

    def send(self, *lines: str) -> None:
        try:
            self.process.stdin.write("".join(f"{line}\n" for line in lines))
            self.process.stdin.flush()
        except OSError:
            raise EngineFault("crashed") from None

    def replies(self, seconds: float) -> Iterator[str]:
        """Lines without end: the caller leaves when it has its answer."""
        deadline, size = time.perf_counter() + seconds, 0
        for _ in range(MAX_LINES):
            try:
                line = self.unread.get(timeout=max(deadline - time.perf_counter(), 0))
            except queue.Empty:
                line = None
            if line is None or time.perf_counter() > deadline:
                raise EngineTimeout(f"gave no answer in {seconds:.3g} s")
            if not line:
                raise EngineFault("crashed")
            if (size := size + len(line)) > MAX_REPLY or len(line) == MAX_LINE:
                break
            yield line.strip()
        raise EngineFault("flooded its output")

    def close(self, politely: bool = True) -> None:
        self.closed, family = True, []
        with contextlib.suppress(psutil.Error):
            family = self.process.children(recursive=True)
        with contextlib.suppress(EngineFault, psutil.Error):
            if politely:
                self.send("quit")
                self.process.wait(0.5)
        for process in (self.process, *family):
            kill_tree(process)
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        with contextlib.suppress(queue.Empty):  # frees the listener if it is waiting for room
            self.unread.get_nowait()
