"""`uav-tracking check`: are the inputs there, fast enough and in sync?"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from uav_tracking.commands.options import add_options, config_from
from uav_tracking.errors import UserError

if TYPE_CHECKING:
    from uav_tracking.chain import Site
    from uav_tracking.check.inspection import Verdict
    from uav_tracking.check.timing import Timing
    from uav_tracking.config import Config

LISTEN = 10.0
PICTURES_READ = 120.0
"""Seconds of a bag of pictures that are read unless told otherwise, since each must be decoded."""


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bag", nargs="?", type=Path, metavar="BAG", help="a recorded flight; with none, listen to the live topics")
    add_options(parser, "config", "camera")
    add("--weights", metavar="MODEL", help="time the detector too, with this model")
    add("--duration", type=float, metavar="S", help=f"seconds to read, or to listen for ({LISTEN:g} when live)")
    add("--namespace", default="", metavar="NAME", help="the nodes' namespace")
    add("--topic", action="append", default=[], metavar="NAME", help="in a bag: the topic to use, of several")
    add("--remap", action="append", default=[], metavar="FROM:=TO", help="live: as the nodes are remapped")
    add("--no-timing", action="store_true", help="do not time the stages")


def run(args: argparse.Namespace) -> int:
    from uav_tracking.chain import Site
    from uav_tracking.check.summary import findings, streams_table, timing_table
    from uav_tracking.geometry.camera_file import read_camera

    if args.duration is not None and not 0 < args.duration < math.inf:
        raise UserError("--duration must be a positive number of seconds")
    if args.remap if args.bag else args.topic:
        raise UserError("name a bag's topics with --topic NAME, and live ones with --remap FROM:=TO")
    config = config_from(args)
    if config.rig.camera:
        read_camera(Path(config.rig.camera))  # Only to refuse a bad file before the wait.
    verdict, timing = (_check_bag if args.bag else _check_live)(args, config, Site.load(config))
    print(streams_table(verdict), end="\n\n")
    if timing:
        timing.judge(verdict)
        print(timing_table(timing), end="\n\n")
    print(findings(verdict))
    return 1 if verdict.faults else 0


def _check_bag(args: argparse.Namespace, config: "Config", site: "Site") -> tuple["Verdict", "Timing | None"]:
    from uav_tracking.check.bag import check_flight, open_flight
    from uav_tracking.check.timing import time_on_bag

    chosen = [name for name in (*args.topic, args.namespace) if name.strip("/")]
    with open_flight(args.bag, config, chosen) as flight:
        duration = min(args.duration or (PICTURES_READ if "images" in flight.sources else math.inf), flight.duration)
        print(f"Reading {duration:.0f} of the bag's {flight.duration:.0f} s.\n", flush=True)
        verdict = check_flight(flight, config.rig, duration)
        return verdict, None if args.no_timing or flight.missing else time_on_bag(config, site, flight, duration)


def _check_live(args: argparse.Namespace, config: "Config", site: "Site") -> tuple["Verdict", "Timing | None"]:
    from uav_tracking.check.timing import time_on_simulated_flight

    try:
        from uav_tracking.ros.check import check_live
    except ImportError as error:
        raise UserError(f"listening needs ROS 2 ({error}). Source its setup.bash, or give a bag to check.") from None
    duration = args.duration or LISTEN
    print(f"Listening for {duration:g} s.\n", flush=True)
    verdict = check_live(config, duration, args.namespace, args.remap)
    return verdict, None if args.no_timing else time_on_simulated_flight(config, site)
