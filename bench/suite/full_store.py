"""One long run that fills the store and goes on while keys expire."""

import subprocess
import time
from pathlib import Path

from .process import Process
from .report import MEMORY, Figures, Options, Table, print_table, throughput
from .tools import OUTPUT, ROOT, STATE, TOOL, WEIR, clear_state, say, words

JOB = ROOT / "bench/jobs/full-store.yaml"
ENOUGH_MEMORY = "1900MiB"


def disk_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Feed:
    """Each call runs weir on the next clicks. They lie a millisecond apart, and all differ."""

    def __init__(self, live_keys: int) -> None:
        self.live_keys = live_keys
        self.sent = 0

    def __call__(self, count: int, memory: str = ENOUGH_MEMORY) -> Figures:
        say(f"Sending {count:,} clicks after {self.sent:,}")
        clicks = words([TOOL, "write", "/dev/stdout", "--shape", "bare", "--duplicates", 0])
        clicks += words(["--from", self.sent, "--count", self.sent + count])
        command = words([WEIR, "run", JOB, "--state-dir", STATE, "--output-dir", OUTPUT])
        command += ["--input", "clicks=-", "--set", f"node.memory={memory}"]
        command += ["--set", f"jobs.full-store.steps.first-seen.ttl={self.live_keys}ms"]
        with (
            subprocess.Popen(clicks, stdout=subprocess.PIPE) as generator,
            Process(command, stdin=generator.stdout) as process,
        ):
            process.finish()
            seconds = process.age()
        self.sent += count
        held = min(self.sent, self.live_keys)
        figures = throughput(count, process.cpu_seconds(), seconds, process.peak_mib)
        return figures | {
            "Memory, B a live key": figures[MEMORY] * 2**20 / held,
            "Disk, B a live key": disk_bytes(STATE) / held,
        }


def run(options: Options) -> None:
    clear_state()
    live_keys, sample = options.scaled(300_000_000), options.scaled(20_000_000)
    feed = Feed(live_keys)
    table: Table = {"empty": feed(sample)}
    # Keys expire a quarter of the TTL at a time, so this ends just before the store is fullest.
    table["filling"] = feed(live_keys * 5 // 4 - 2 * sample)
    table["full, with expiry"] = feed(3 * sample)
    began = time.monotonic()
    feed(1)
    table["restart, one event and exit"] = {"Seconds": time.monotonic() - began}
    table["full, over budget (512MiB)"] = feed(sample // 10, "512MiB")
    print_table(f"{live_keys:,} live keys", table)
