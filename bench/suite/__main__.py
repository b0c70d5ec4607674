import argparse
import shutil

from . import full_store, node, on_files, on_kafka
from .report import Options
from .tools import WORK

PARTS = {
    "clicks": on_kafka.clicks,
    "latency": on_kafka.latency,
    "join": on_kafka.join,
    "wide": on_kafka.wide,
    "files": on_files.run,
    "node": node.run,
    "store": full_store.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--only", default="")
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is named {min(unknown)}; choose among {', '.join(PARTS)}")
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale are above zero")

    for name in arguments.parts or PARTS:
        WORK.mkdir(parents=True, exist_ok=True)
        try:
            PARTS[name](Options(arguments.runs, arguments.scale, arguments.only))
        finally:
            shutil.rmtree(WORK)


main()
