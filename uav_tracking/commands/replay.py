"""`uav-tracking replay`"""

import argparse
import math
from functools import partial
from pathlib import Path

from uav_tracking.commands.options import add_options, config_from

Chosen = tuple[tuple[float, float], float]


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bag", type=Path, metavar="BAG", help="a rosbag2 folder, or an .mcap, .db3 or ROS 1 .bag file")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--truth", default="", metavar="FILE", help="where the target really was: CSV, GPX, or a NavSatFix topic")
    add_options(parser, "map", "terrain", "config", "camera", "method")
    add("--weights", metavar="MODEL", help="run the detector on the images, in place of recorded detections")
    add("--start", type=_seconds, default=0.0, metavar="S", help="begin this many seconds into the bag")
    add("--end", type=_seconds, default=math.inf, metavar="S", help="stop this many seconds into the bag")
    add_many = partial(add, action="append", default=[])
    add_many("--select", type=_chosen, metavar="U,V[@S]", help="follow the vehicle at this pixel, from S on")
    add_many("--select-point", type=_chosen, metavar="LAT,LON[@S]", help="follow the vehicle at this place")
    add_many("--topic", metavar="NAME", help="a topic or namespace to use, where several would do")


def run(args: argparse.Namespace) -> None:
    from uav_tracking.replay.run import Request, replay
    from uav_tracking.replay.selection import Choice
    from uav_tracking.replay.terminal import announce

    choices = [Choice(place, seconds, is_pixel=True) for place, seconds in args.select]
    choices += [Choice(place, seconds, is_pixel=False) for place, seconds in args.select_point]
    request = Request(args.bag, args.out, args.truth, bool(args.weights), args.start, args.end, choices, args.topic)
    announce(replay(request, config_from(args)), args.out)


def _seconds(text: str) -> float:
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds from the start of the bag")


def _chosen(text: str) -> Chosen:
    place, _, time = text.partition("@")
    try:
        first, second = map(float, place.split(","))
    except ValueError:
        first = second = math.nan
    if not math.isfinite(first + second):
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers and perhaps a time, such as 640,360@12.5")
    return (first, second), _seconds(time or "0")
