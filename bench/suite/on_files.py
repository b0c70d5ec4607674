"""From files to files, with no broker."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .process import Process
from .report import FIRST_OUTPUT, Figures, Options, print_table, throughput
from .tools import (
    CLICK_JOB,
    JOIN_JOB,
    OUTPUT,
    STATE,
    STEPS,
    TOOL,
    WEIR,
    WORK,
    Clicks,
    call,
    clear_state,
    require_count,
)


def write_step_input(job: Path, keys: int) -> tuple[list[str], int, int]:
    """Returns weir's arguments, and the numbers of events and of outputs."""
    events, outputs, *arguments = call(STEPS / "write-input", job.stem, keys, WORK).splitlines()
    return arguments, int(events), int(outputs)


def write_visits(number: int, keys: int) -> None:
    """Each visit has one event on each side. Both sides come in order of time."""
    with (WORK / f"red-{number}").open("w") as red, (WORK / f"green-{number}").open("w") as green:
        for visit in range(number * keys, (number + 1) * keys):
            time_ms, session = 1_700_000_000_000 + visit, f"{visit * 0x9E3779B97F4A7C15 % 2**64:x}"
            red.write(f"{visit},{time_ms},{session}\n")
            green.write(f'{{"id":{visit},"timestamp":{time_ms + 50},"session":"{session}"}}\n')


def count_lines() -> int:
    return sum(int(call("wc", "-l", file).split()[0]) for file in OUTPUT.glob("*.jsonl"))


def measure(job: Path, arguments: list[str], events: int, expected: int) -> Figures:
    clear_state()
    command = [str(WEIR), "run", str(job), "--state-dir", str(STATE), "--output-dir", str(OUTPUT)]
    with Process([*command, *arguments]) as process:
        while not (any(f.stat().st_size for f in OUTPUT.glob("*.jsonl")) or process.has_exited()):
            time.sleep(0.005)
        first_output = process.age()
        process.finish()
        figures = throughput(events, process.cpu_seconds(), process.age(), process.peak_mib)
    require_count(job.name, expected, count_lines())
    return figures | {FIRST_OUTPUT: 1000 * first_output}


def click_rows(options: Options) -> dict[str, Callable[[], Figures]]:
    workload, file = Clicks(options.scaled(10_000_000)), WORK / "clicks.jsonl"
    rows: dict[str, Callable[[], Figures]] = {}
    for name, threads in (("clicks, 2 threads", 2), ("clicks, 1 thread", 1)):
        arguments = ["--input", f"clicks={file}", "--set", f"node.threads={threads}"]
        rows[name] = partial(
            measure, CLICK_JOB, arguments, workload.count, workload.expected_outputs()
        )
    if any(options.wants(name) for name in rows):
        call(TOOL, "write", *workload.arguments, file)
    return rows


def join_rows(options: Options) -> dict[str, Callable[[], Figures]]:
    keys = options.scaled(1_000_000)
    write_visits(0, keys)
    inputs = [f"--input={side}={WORK / side}-0" for side in ("red", "green")]
    small = [*inputs, "--set", "node.memory=256MiB"]
    return {
        "red-green": partial(measure, JOIN_JOB, inputs, 2 * keys, keys),
        "red-green, in 256MiB": partial(measure, JOIN_JOB, small, 2 * keys, keys),
    }


def run(options: Options) -> None:
    table = options.medians(click_rows(options)) | options.medians(join_rows(options))
    for job in sorted(STEPS.glob("*.yaml")):
        if options.wants(job.stem):
            inputs = write_step_input(job, 10 * options.scaled(100_000))
            table |= options.medians({job.stem: partial(measure, job, *inputs)})
    print_table("Files", table)
