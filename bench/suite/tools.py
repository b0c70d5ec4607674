"""Where things are, and the calls of weir-bench."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "build/bench"
WORK = RESULTS / "work"
STATE = WORK / "state"
OUTPUT = WORK / "output"
WEIR = ROOT / "build/release/bin/weir"
TOOL = ROOT / "build/release/bin/weir-bench"
CLICK_JOB = ROOT / "config/jobs/click-to-product.yaml"
JOIN_JOB = ROOT / "config/jobs/red-green.yaml"
CLICK_TOPIC = "click-topic"
STEPS = ROOT / "bench/steps"

Command = Sequence[str | Path | int]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def call(*command: str | Path | int) -> str:
    return subprocess.run(words(command), check=True, stdout=subprocess.PIPE, text=True).stdout


def recreate(topics: Sequence[str], partitions: int) -> None:
    call(TOOL, "recreate", "--partitions", partitions, *topics)


def clear_state() -> None:
    for folder in (STATE, OUTPUT):
        shutil.rmtree(folder, ignore_errors=True)
    STATE.mkdir()


def require_count(name: str, expected: int, found: int) -> None:
    if found != expected:
        sys.exit(f"{name} wrote {found:,} records instead of {expected:,}")


@dataclass(frozen=True)
class Clicks:
    count: int
    options: str = ""
    topics: int = 4

    @property
    def arguments(self) -> list[str]:
        return words(["--count", self.count, "--topics", self.topics, *self.options.split()])

    @property
    def output_topics(self) -> list[str]:
        suffixes = [*"abcd", *range(4, self.topics)]
        return [f"product-{suffix}" for suffix in suffixes] + ["unknown-platform"]

    def expected_outputs(self) -> int:
        return int(call(TOOL, "expect", *self.arguments))

    def load(self, partitions: int = 8, compression: str = "none") -> None:
        recreate([CLICK_TOPIC], partitions)
        call(TOOL, "load", *self.arguments, "--compression", compression, CLICK_TOPIC)
