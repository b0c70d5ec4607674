"""How weir and its peers are started on Kafka."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .tools import CLICK_JOB, ROOT, STATE, WEIR, Command

# The heap never has to grow, yet only the pages that a job touches count as its memory.
JVM_OPTIONS = (
    "-XX:+UseParallelGC",
    "-Xms6g",
    "-Xmx6g",
    "-Xmn1g",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
)
FIRST_ACTOR_PORT = 19480


@dataclass(frozen=True)
class Program:
    commands: Callable[[str], list[Command]]  # For a group id: one for each process.
    ends_by_itself: bool = False
    warms_up: bool = False


def weir(*options: str, job: Path = CLICK_JOB, nodes: int = 1, until_end: bool = True) -> Program:
    def command(group: str, node: int) -> Command:
        address = f"127.0.0.1:{FIRST_ACTOR_PORT + node}"
        return [
            *(WEIR, "run", job, "--state-dir", STATE / str(node)),
            *("--set", f"jobs.{job.stem}.group-id={group}"),
            *(["--until-end"] if until_end else []),
            *(["--set", f"cluster.listen={address}"] if nodes > 1 else []),
            *options,
        ]

    return Program(lambda group: [command(group, node) for node in range(nodes)], until_end)


def peer(module: str, main: str, rocksdb: bool, commit_ms: int, *options: str) -> Program:
    target = ROOT / "bench/peers" / module / "target"
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"

    def command(group: str) -> Command:
        return [
            *(java, *JVM_OPTIONS, *options, f"-Dgroup={group}", f"-Dstate-dir={STATE}"),
            *(f"-Drocksdb={rocksdb}", f"-Dcommit-ms={commit_ms}"),
            *("-cp", f"{target}/*:{target}/dependency/*", f"weir.peers.{main}"),
        ]

    return Program(lambda group: [command(group)], warms_up=True)


def click_peers(
    flink_commit_ms: int = 10_000, streams_commit_ms: int = 1_000
) -> dict[str, Program]:
    return {
        "Flink, heap": peer("flink", "FlinkClicks", False, flink_commit_ms),
        "Flink, RocksDB": peer("flink", "FlinkClicks", True, flink_commit_ms),
        "Kafka Streams, in memory": peer("streams", "StreamsClicks", False, streams_commit_ms),
        "Kafka Streams, RocksDB": peer("streams", "StreamsClicks", True, streams_commit_ms),
    }
