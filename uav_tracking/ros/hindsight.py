"""The demo's `geolocation` node. Unlike the aircraft's, it keeps its whole flight, for the path in hindsight."""

import pickle
import sys
from pathlib import Path

from uav_tracking.geolocation.hindsight import Hindsight
from uav_tracking.ros import geolocation
from uav_tracking.ros.node import StageNode, run


def attach(node: StageNode) -> None:
    """As it ends, it hands the path to the demo through the file that its first argument names."""
    hindsight = Hindsight(geolocation.attach(node))
    node.cleanup.callback(lambda: Path(sys.argv[1]).write_bytes(pickle.dumps(hindsight.solve())))


if __name__ == "__main__":
    raise SystemExit(run("geolocation", attach))
