"""A child process whose CPU time and memory are measured."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Self

from .tools import Command, words


class Process:
    """Leaving its `with` block kills it, if it still runs."""

    def __init__(self, command: Command, stdin: IO[bytes] | None = None) -> None:
        self.peak_mib = 0.0
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self._final_cpu: float | None = None
        self._began = time.monotonic()
        self._child = subprocess.Popen(
            words(command), stdin=stdin, stdout=self._log, stderr=self._log
        )
        self._proc = Path(f"/proc/{self._child.pid}")
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.wait()
        self._log.close()

    def age(self) -> float:
        return time.monotonic() - self._began

    def cpu_seconds(self) -> float:
        if self._final_cpu is not None:
            return self._final_cpu
        user, system = self._stat()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def memory_mib(self) -> float:
        """Anonymous resident memory, which leaves out the page cache."""
        for line in (self._proc / "status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                return int(line.split()[1]) / 1024
        return 0

    def has_exited(self) -> bool:
        """It stays a zombie until `finish`, so that its CPU time is not lost."""
        return self._stat()[0] == "Z"

    def require_running(self) -> None:
        if self.has_exited():
            self._fail()

    def finish(self) -> None:
        _, status, usage = os.wait4(self._child.pid, 0)
        self._child.returncode = os.waitstatus_to_exitcode(status)
        self._final_cpu = usage.ru_utime + usage.ru_stime
        if self._child.returncode != 0:
            self._fail()

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def _fail(self) -> None:
        sys.exit(f"{self._child.args!s} failed:\n{self.log()[-4000:]}")

    def _stat(self) -> list[str]:
        return (self._proc / "stat").read_text().rpartition(")")[2].split()

    def _watch_memory(self) -> None:
        try:
            while True:
                self.peak_mib = max(self.peak_mib, self.memory_mib())
                time.sleep(0.05)
        except OSError:
            return
