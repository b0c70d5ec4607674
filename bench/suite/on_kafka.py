"""Kafka to Kafka, exactly once, beside the peers."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from .on_files import write_visits
from .programs import Program, click_peers, peer, weir
from .report import Figures, Options, Table, add_ratios, draw_chart, print_table
from .tools import (
    CLICK_TOPIC,
    JOIN_JOB,
    ROOT,
    STATE,
    TOOL,
    WEIR,
    WORK,
    Clicks,
    call,
    clear_state,
    recreate,
)
from .trial import Trial, follow, new_group, running

LATENCY_RATE = 50_000
JOIN_WAIT_MS = 2_000


def clicks(options: Options) -> None:
    workload = Clicks(options.scaled(10_000_000))
    workload.load()
    peers = click_peers()
    trial = Trial(workload.count, workload.expected_outputs(), workload.output_topics, True)
    table = trial.compare(options, {"weir": weir(), **peers})
    draw_chart(table, "clicks.svg")
    bare_loop = Program(lambda _: [[TOOL, "bare-loop", CLICK_TOPIC, "copies"]], True)
    table |= Trial(workload.count, workload.count, ["copies"]).compare(
        options, {"bare loop": bare_loop}
    )
    add_ratios(table, "weir", [*peers, "bare loop"])
    print_table(f"{workload.count:,} clicks", table)


def time_outputs(program: Program, workload: Clicks) -> Figures:
    recreate(workload.output_topics, 4)
    opening = Clicks(1000, "--seed 2")
    opening.load()
    with running(program, new_group()) as (process,):
        follow(process, workload.output_topics, opening.expected_outputs(), may_end=False)
        time.sleep(1)
        arguments = [*workload.arguments, "--rate", str(LATENCY_RATE), CLICK_TOPIC]
        median, tail = call(TOOL, "latency", *arguments, *workload.output_topics).split()
    return {"p50, ms": float(median), "p99, ms": float(tail)}


def latency(options: Options) -> None:
    workload = Clicks(options.scaled(30 * LATENCY_RATE))
    programs = {"weir": weir(until_end=False), **click_peers(100, 100)}
    rows = {name: partial(time_outputs, program, workload) for name, program in programs.items()}
    print_table(f"Latency at {LATENCY_RATE:,} clicks a second", options.medians(rows))


def load_visits(number: int) -> None:
    if number == 0:
        recreate(["red", "green"], 8)
    for side in ("red", "green"):
        call(TOOL, "load-lines", WORK / f"{side}-{number}", side)


def join(options: Options) -> None:
    keys, rounds = options.scaled(1_000_000), 4
    for number in range(rounds):
        write_visits(number, keys)
    recreate(["not-matched-events", "unpaired-events"], 1)
    peers = {
        name: peer("flink", "FlinkNearest", rocksdb, 10_000, f"-Dwait-ms={JOIN_WAIT_MS}")
        for name, rocksdb in (("Flink, heap", False), ("Flink, RocksDB", True))
    }
    own = weir(
        *("--set", f"jobs.red-green.steps.match.wait={JOIN_WAIT_MS}ms"),
        job=JOIN_JOB,
        until_end=False,
    )
    trial = Trial(2 * keys * rounds, keys * rounds, ["result"], rounds=rounds, feed=load_visits)
    table = trial.compare(options, {"weir": own, **peers})
    add_ratios(table, "weir", list(peers))
    print_table(f"Nearest join, {rounds} rounds of {keys:,} keys", table)


@dataclass(frozen=True)
class Cell:
    clicks: Clicks
    partitions: int = 8
    compression: str = "none"
    program: Program = field(default_factory=weir)
    beside_flink: bool = False
    prepare: Callable[[], None] | None = None


def in_format(name: str, schema: str, product_schema: str, *more: str) -> Cell:
    """weir itself converts the clicks beforehand."""
    schemas, topic = ROOT / "bench/schemas", "converted-clicks"

    def convert() -> None:
        recreate([topic], 8)
        clear_state()
        variables = [f"FROM={CLICK_TOPIC}", f"TO={topic}", f"GROUP={new_group()}"]
        variables += [f"FORMAT={name}", f"SCHEMA={schema}"]
        call(
            "env",
            *variables,
            WEIR,
            "run",
            schemas / "convert.yaml",
            "--until-end",
            "--state-dir",
            STATE,
        )

    settings = [f"clicks.topic={topic}", f"clicks.format={name}", f"products.format={name}", *more]
    settings += [f"clicks.schema={schemas / schema}", f"products.schema={schemas / product_schema}"]
    return Cell(USUAL, program=weir_with(*settings), prepare=convert)


def weir_with(*step_settings: str) -> Program:
    return weir(*(f"--set=jobs.click-to-product.steps.{each}" for each in step_settings))


USUAL = Clicks(3_000_000, "--seed 7")

CELLS = {
    "usual": Cell(USUAL),
    "119 B events": Cell(Clicks(8_000_000, "--shape bare"), beside_flink=True),
    "1 KB events": Cell(Clicks(6_000_000, "--size 1000"), beside_flink=True),
    "20 KB events": Cell(Clicks(500_000, "--size 20000"), beside_flink=True),
    "no duplicates": Cell(Clicks(8_000_000, "--duplicates 0"), beside_flink=True),
    "90% duplicates": Cell(Clicks(10_000_000, "--duplicates 0.9"), beside_flink=True),
    "nested JSON, 400 B": Cell(replace(USUAL, options="--shape nested")),
    "non-ASCII and escapes": Cell(replace(USUAL, options="--shape unicode")),
    "random UUID keys": Cell(
        replace(USUAL, options=f"--users {2**63}"), program=weir_with("first-seen.key=userId")
    ),
    "one key in half the events": Cell(replace(USUAL, options="--hot 0.5")),
    "1 partition": Cell(USUAL, partitions=1),
    "64 partitions": Cell(USUAL, partitions=64),
    "500 target topics": Cell(replace(USUAL, topics=500)),
    "lz4 input": Cell(USUAL, compression="lz4"),
    "zstd input": Cell(USUAL, compression="zstd"),
    "Avro in and out": in_format("avro", "click.avsc", "product.avsc"),
    "Protobuf in and out": in_format(
        "protobuf", "clicks.proto", "clicks.proto", "products.message=Product"
    ),
    "1 thread": Cell(USUAL, program=weir("--set", "node.threads=1")),
    "2 nodes": Cell(USUAL, program=weir(nodes=2)),
    "100 events": Cell(replace(USUAL, count=100)),
    "30 million events": Cell(replace(USUAL, count=30_000_000)),
}


def wide(options: Options) -> None:
    table: Table = {}
    for name, cell in CELLS.items():
        if not options.wants(name):
            continue
        workload = replace(cell.clicks, count=options.scaled(cell.clicks.count))
        workload.load(cell.partitions, cell.compression)
        if cell.prepare:
            cell.prepare()
        programs, flink = {name: cell.program}, f"{name}, Flink on heap"
        if cell.beside_flink:
            programs[flink] = click_peers()["Flink, heap"]
        trial = Trial(workload.count, workload.expected_outputs(), workload.output_topics)
        table |= trial.compare(options, programs)
        add_ratios(table, name, [flink])
    print_table("Clicks on Kafka", table)
