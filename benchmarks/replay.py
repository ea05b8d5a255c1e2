"""`uav-tracking replay` beside rosbags' bare decoding, and its memory on a bag of raw images."""

import tempfile
import time
from pathlib import Path

from commands import measured
from rosbags.highlevel import AnyReader

from uav_tracking.chain import Chain, Site
from uav_tracking.config import Config, changed
from uav_tracking.messages.sensors import Picture
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.bag.writer import BagWriter

FLIGHTS = Path(__file__).resolve().parents[2] / "shared/data/flights"
RAW_SECONDS = 30


def bare_decoding(bag: Path) -> float:
    start = time.process_time()
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)
    return time.process_time() - start


def our_reading(bag: Path) -> float:
    start = time.process_time()
    with Flight(bag) as flight:
        for _ in flight.messages():
            pass
    return time.process_time() - start


def speed(scratch: Path) -> None:
    print("| Flight of 1000 s | Run | CPU, s | rosbags alone, s | Times that | Peak, MB | Report, MB |")
    print("|---|---|---|---|---|---|---|")
    for name in ("minneapolis", "rossosh_traffic"):
        bag, truth, roads = (FLIGHTS / name / part for part in ("bag", "truth.csv", "roads.osm.pbf"))
        peer, seconds = bare_decoding(bag), our_reading(bag)
        print(f"| {name} | reading alone | {seconds:.2f} | {peer:.2f} | {seconds / peer:.1f} | | |")
        runs: dict[str, tuple[object, ...]] = {"`replay`": ()}
        if "traffic" not in name:
            measured("map", roads, "--out", prepared := scratch / "roads.npz")
            runs["with `--truth`"] = ("--truth", truth)
            runs |= {"with `--map`, from OSM": ("--map", roads), "with `--map`, prepared": ("--map", prepared)}
        for label, options in runs.items():
            before = bare_decoding(bag)
            seconds, peak = measured("replay", bag, "--out", scratch / name, *options)
            peer, size = (before + bare_decoding(bag)) / 2, (scratch / name / "report.html").stat().st_size / 1e6
            print(f"| {name} | {label} | {seconds:.1f} | {peer:.2f} | {seconds / peer:.1f} | {peak:.0f} | {size:.1f} |")


def raw_images(scratch: Path) -> None:
    values = {"pilot": "orbit", "camera.output": "pictures", "camera.blackout_every": 0, "rates.camera": 30}
    config = changed(Config(), {"map": "town"} | {f"simulator.{name}": value for name, value in values.items()})
    site = Site.load(config)
    simulator, bag, count = Simulator(config.simulator, site.roads, site.mission), scratch / "raw", 0
    with BagWriter(bag, simulator.description, compressed=False) as writer:
        for sensed, _ in simulator.fly(Chain([]), RAW_SECONDS, 1 / 30):
            for message in sensed:
                count += isinstance(message, Picture)
                writer.add(simulator.time, message)
    size = sum(file.stat().st_size for file in bag.iterdir())
    seconds, peak = measured("replay", bag, "--out", scratch / "raw_out", "--weights", "simulated")
    print("\n| Simulated bag of raw 720p images | Pictures | CPU, s | Peak, MB |\n|---|---|---|---|")
    print(f"| {size / 1e9:.2f} GB, through ncnn | {count} | {seconds:.1f} | {peak:.0f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if FLIGHTS.is_dir():
            speed(Path(scratch))
        else:
            print("The speed table needs the reference flights in ../shared.")
        raw_images(Path(scratch))


if __name__ == "__main__":
    main()
