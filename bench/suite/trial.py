"""One program's run over input that lies ready on Kafka."""

import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .process import Process
from .programs import Program
from .report import FIRST_OUTPUT, Figures, Options, Table, throughput
from .tools import TOOL, call, clear_state, recreate, require_count, words

WARM_UP_SHARE = 0.3
PATIENCE_SECONDS = 900


class Moment(NamedTuple):
    outputs: int
    cpu_seconds: float
    seconds: float


def new_group() -> str:
    return f"run-{uuid.uuid4().hex}"


@contextmanager
def running(program: Program, group: str) -> Iterator[list[Process]]:
    clear_state()
    with ExitStack() as stack:
        yield [stack.enter_context(Process(command)) for command in program.commands(group)]


def moment(outputs: int, processes: Sequence[Process]) -> Moment:
    return Moment(outputs, sum(each.cpu_seconds() for each in processes), processes[0].age())


def follow(process: Process, topics: Sequence[str], goal: int, may_end: bool) -> list[Moment]:
    """Samples the process until the topics hold `goal` records, committed or not."""
    moments: list[Moment] = []
    with subprocess.Popen(words([TOOL, "watch", *topics]), stdout=subprocess.PIPE) as watcher:
        try:
            for line in watcher.stdout or ():
                moments.append(moment(int(line), [process]))
                if moments[-1].outputs >= goal or (may_end and process.has_exited()):
                    return moments
                process.require_running()
                if process.age() > PATIENCE_SECONDS:
                    break
        finally:
            watcher.kill()
    sys.exit(f"the output never became complete:\n{process.log()[-4000:]}")


@dataclass
class Trial:
    events: int
    expected: int
    topics: Sequence[str]
    times_first_output: bool = False
    # With several rounds, `feed` loads the input of each once the last has all its output.
    rounds: int = 1
    feed: Callable[[int], None] = lambda _: None
    digest: str = ""

    def compare(self, options: Options, programs: Mapping[str, Program]) -> Table:
        return options.medians({name: partial(self.run, name, programs[name]) for name in programs})

    def run(self, name: str, program: Program) -> Figures:
        recreate(self.topics, 4 if len(self.topics) < 100 else 1)
        self.feed(0)
        with running(program, new_group()) as processes:
            moments = []
            if self.times_first_output or not program.ends_by_itself:
                moments = self.watch(processes[0], program.ends_by_itself)
            if program.ends_by_itself:
                for process in processes:
                    process.finish()
            end = moment(self.expected, processes)
            memory = sum(process.peak_mib for process in processes)
            self.check_output(name)

        start = Moment(0, 0, 0)
        if program.warms_up:
            start = next(each for each in moments if each.outputs >= WARM_UP_SHARE * self.expected)
        figures = throughput(
            self.events * (1 - start.outputs / self.expected),
            end.cpu_seconds - start.cpu_seconds,
            end.seconds - start.seconds,
            memory,
        )
        if self.times_first_output:
            first = next((each for each in moments if each.outputs > 0), end)
            figures[FIRST_OUTPUT] = 1000 * first.seconds
        return figures

    def watch(self, process: Process, may_end: bool) -> list[Moment]:
        moments = []
        for number in range(self.rounds):
            if number > 0:
                self.feed(number)
            goal = self.expected * (number + 1) // self.rounds
            moments += follow(process, self.topics, goal, may_end)
            if self.rounds > 1:
                del moments[number:-1]  # Within a round, output says little of the work done.
        return moments

    def check_output(self, name: str) -> None:
        # End offsets count transaction markers too, so the last records may still be to come.
        for _ in range(3):
            count, digest = call(TOOL, "digest", *self.topics).split()
            if int(count) >= self.expected:
                break
        require_count(name, self.expected, int(count))
        self.digest = self.digest or digest
        if digest != self.digest:
            sys.exit(f"the output of {name} differs from that of the first run")
