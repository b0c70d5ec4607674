"""What a node costs at rest, and how fast it takes over state."""

import re
import time

from .programs import weir
from .report import Figures, Options, print_table
from .tools import Clicks, recreate
from .trial import follow, new_group, running

IDLE_SECONDS = 10


def idle() -> Figures:
    workload = Clicks(1000)
    workload.load()
    recreate(workload.output_topics, 4)
    with running(weir(until_end=False), new_group()) as (process,):
        follow(process, workload.output_topics, workload.expected_outputs(), may_end=False)
        time.sleep(2)
        before = process.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        return {"": 100 * (process.cpu_seconds() - before) / IDLE_SECONDS}


def restore(group: str, keys: int) -> Figures:
    """From an empty disk to the end of a run that finds no input, start-up included."""
    with running(weir(), group) as (process,):
        process.finish()
        return {"": keys / process.age()}


def run(options: Options) -> None:
    table = options.medians({"Idle, % of a core": idle})
    name = "Restore, keys a second"
    if options.wants(name):
        workload, group = Clicks(options.scaled(20_000_000), "--shape bare"), new_group()
        workload.load()
        recreate(workload.output_topics, 4)
        with running(weir("--summary", "-"), group) as (process,):
            process.finish()
            (keys,) = re.findall(r'"first-seen":\{"in":\d+,"out":(\d+)', process.log())
        table |= options.medians({name: lambda: restore(group, int(keys))})
    print_table("A node", table)
