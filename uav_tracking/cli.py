"""The `uav-tracking` command."""

import argparse
import gc
import importlib
import re
import signal
import sys
from collections.abc import Sequence

from uav_tracking.errors import UserError

COMMANDS = {
    "replay": "run the stages over a bag, and write the track and a report",
    "sim": "fly a simulated mission without ROS, and record it",
    "detect": "hold one vehicle through a video",
    "export": "make a model for the aircraft from YOLO weights",
    "map": "prepare a map, and terrain, for the aircraft",
    "check": "say whether the inputs are there, fast enough and in sync",
    "bench": "compare search methods on seeded journeys",
}


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # The usual 700 spends up to a third of a run looking over what it keeps.
    words = _negatives_joined(sys.argv[1:] if argv is None else argv) or ["--help"]
    parser = argparse.ArgumentParser(
        prog="uav-tracking", description="Follow one ground vehicle with a small fixed-wing aircraft."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if words[:1] == [name]:  # Importing every command would cost a second.
            module = importlib.import_module(f"uav_tracking.commands.{name}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that unfinished results are cleared away.
    try:
        return args.run(args) or 0
    except (UserError, OSError) as error:
        print(f"uav-tracking: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:  # colcon and the Docker image install only what is needed in flight.
        print(f"uav-tracking: {error}. Run `pip install .` in the checkout, on a workstation.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("uav-tracking: interrupted", file=sys.stderr)
        return 130


def _negatives_joined(words: Sequence[str]) -> list[str]:
    """argparse would take the southern place in `--select-point -30.03,-51.23` for another option."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-\.?\d", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
