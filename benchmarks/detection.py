"""Holding one vehicle through real footage beside ultralytics' tracker and OpenCV's, on one thread."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
sys.path.insert(0, str(ROOT / "test"))

import cv2  # noqa: E402
import numpy as np  # noqa: E402
from commands import measured  # noqa: E402
from support import footage, models  # noqa: E402
from support.scenes import held  # noqa: E402

from uav_tracking.detection.appearance import length  # noqa: E402
from uav_tracking.detection.footage import Video, follow  # noqa: E402
from uav_tracking.detection.hold import overlap  # noqa: E402
from uav_tracking.detection.parameters import DetectorParameters  # noqa: E402
from uav_tracking.detection.stage import Detector  # noqa: E402
from uav_tracking.detection.yolo import Window, Yolo  # noqa: E402
from uav_tracking.messages.detection import Box  # noqa: E402
from uav_tracking.messages.sensors import Picture  # noqa: E402

Tracker = Callable[[Iterator[Picture], Box], Iterator[Box | None]]
"""Loads what it needs when called, and then gives the box of each picture."""
PEER = "`ultralytics track`"
HIDINGS = {"uav123_car16": range(15, 270, 25), "uavdt_S1606": range(35, 215, 25)}


def ours(weights: Path, pictures: Iterator[Picture], first: Box) -> Iterator[Box | None]:
    detector = Detector(DetectorParameters(weights=str(weights)), "default")
    return (held(detections) for _, detections in follow(detector, pictures, first))


def bytetrack(pictures: Iterator[Picture], first: Box) -> Iterator[Box | None]:
    """Follows the first identity that covers the labelled vehicle's first box."""
    from uav_tracking.detection.torch_network import torch  # noqa: I001 - It switches ultralytics' network use off.
    from ultralytics import YOLO

    model = YOLO(SHARED / models.COCO)
    track = partial(model.track, tracker="bytetrack.yaml", imgsz=640, persist=True, verbose=False)
    track(np.zeros((360, 640, 3), np.uint8))
    model.predictor.trackers[0].reset()
    torch.set_num_threads(1)

    def boxes() -> Iterator[Box | None]:
        identity = None
        for picture in pictures:
            found = track(picture.image)[0].boxes
            rows = zip(found.id.tolist(), found.xywh.tolist(), strict=True) if found.is_track else ()
            tracks = {number: Box(*shape, 1.0) for number, shape in rows}
            best = max(tracks, key=lambda number: overlap(tracks[number], first), default=None)
            if identity is None and footage.is_on(tracks.get(best), first):
                identity = best
            yield tracks.get(identity)

    return boxes()


def opencv(create: Callable, pictures: Iterator[Picture], first: Box) -> Iterator[Box | None]:
    tracker = create()
    tracker.init(next(pictures).image, footage.corner_and_size(first))
    yield first
    for picture in pictures:
        found, (x, y, width, height) = tracker.update(picture.image)
        yield Box(x + width / 2, y + height / 2, width, height, 1.0) if found else None


def clip(name: str) -> tuple[Path, dict[int, Box]]:
    video = SHARED / f"data/footage/{name}.mp4"
    return video, footage.read_boxes(video.with_suffix(".csv"))


def compare(trackers: dict[str, Tracker]) -> None:
    print(f"| Tracker | {' | '.join(footage.CLIPS)} | Mean held | Elsewhere | CPU ms a frame | Without decoding |")
    print("|---" * 8 + "|")
    costs, decoding = {}, 0.0
    for name, tracker in ({"Decoding alone": lambda pictures, _: (None for _ in pictures)} | trackers).items():
        shares, seconds, frames, wrong = [], 0.0, 0, 0
        for video, labels in map(clip, footage.CLIPS):
            results = tracker(iter(Video(video)), labels[0])
            start = time.process_time()
            boxes = dict(enumerate(results))
            seconds, frames = seconds + time.process_time() - start, frames + len(boxes)
            shares.append(footage.held_share(boxes, labels))
            wrong += sum(box is not None and not footage.is_on(box, labels[frame]) for frame, box in boxes.items())
        costs[name] = cost = 1000 * seconds / frames
        decoding = decoding or cost
        if name in trackers:
            cells = (f"{share:.0%}" for share in (*shares, np.mean(shares), wrong / frames))
            print(f"| {name} | {' | '.join(cells)} | {cost:.1f} | {cost - decoding:.1f} |", flush=True)
    print(f"\n| Beside {PEER} | Share of its CPU | Without decoding |\n|---|---|---|")
    for name in (name for name in costs if "detect" in name):
        with_it, without = costs[PEER] / costs[name], (costs[PEER] - decoding) / (costs[name] - decoding)
        print(f"| {name} | 1/{with_it:.1f} | 1/{without:.1f} |")


def hide_once(model: Path, name: str, start: int) -> tuple[list[bool], list[float]]:
    """Whether each hidden frame had no box, and the seconds until it was found again, if it was."""
    video, labels = clip(name)
    rate = round(Video(video).rate)
    frames, hidden = range(start - rate, start + 3 * rate), range(start, start + 2 * rate)
    pictures = footage.painted_out(video, labels, frames, hidden)
    boxes = dict(zip(frames, ours(model, pictures, labels[frames.start]), strict=True))
    again = [frame for frame in range(hidden.stop, frames.stop) if footage.is_on(boxes[frame], labels[frame])]
    return [boxes[frame] is None for frame in hidden], [(frame - hidden.stop) / rate for frame in again[:1]]


def hide(model: Path) -> None:
    print("\n| Clip | Hidden 2 s from frame | Hidden frames with no box | Same vehicle within 1 s | Slowest, s |")
    print("|---" * 5 + "|")
    for name, starts in HIDINGS.items():
        with ProcessPoolExecutor() as pool:
            empty, waits = map(np.concatenate, zip(*pool.map(partial(hide_once, model, name), starts), strict=True))
        print(
            f"| {name} | {starts[0]}, {starts[1]} … {starts[-1]} | {np.mean(empty):.0%} "
            f"| {len(waits)} of {len(starts)} | {max(waits, default=np.nan):.1f} |"
        )


def sizes(model: Path) -> None:
    print("\n| Picture, at 30 Hz | CPU ms a frame | Median frame | Slowest frame |\n|---|---|---|---|")
    video, labels = clip("uavdt_S1606")
    for width, height in ((640, 360), (1280, 720), (1920, 1080), (3840, 2160)):
        detector, costs = Detector(DetectorParameters(weights=str(model)), "default"), []
        for picture in islice(Video(video), 120):
            across, down = width / picture.image.shape[1], height / picture.image.shape[0]
            picture = replace(picture, image=cv2.resize(picture.image, (width, height)))
            start = time.process_time()
            detector.add(picture)
            costs.append(1000 * (time.process_time() - start))
            if len(costs) == 1:
                box = labels[0]
                detector.hold(picture, Box(box.u * across, box.v * down, box.width * across, box.height * down, 1.0))
        print(f"| {width}×{height} | {np.mean(costs):.1f} | {np.median(costs):.1f} | {max(costs):.0f} |")


def views(folders: dict[str, Path]) -> None:
    """The share of labelled vehicles that YOLO finds in a crop about each, scaled as the detector scales it."""
    steep, low = [], []
    for photo in sorted((SHARED / "data/photos").glob("*.jpg")):
        image = cv2.imread(str(photo))
        rows = np.loadtxt(photo.with_suffix(".txt"))
        steep += [(image, Box(*(row[1:] * np.tile(image.shape[1::-1], 2)), 1.0)) for row in rows if row[0] < 4]
    for video, labels in map(clip, footage.CLIPS):
        low += [(picture.image, labels[frame]) for frame, picture in islice(enumerate(Video(video)), 0, None, 10)]
    print(f"\n| Weights | Steep view: {len(steep)} vehicles | Low view: {len(low)} frames |\n|---|---|---|")
    for name, folder in folders.items():
        yolo = Yolo(parameters := DetectorParameters(weights=str(folder)))

        def found(image: np.ndarray, label: Box, yolo: Yolo = yolo, p: DetectorParameters = parameters) -> bool:
            window = Window.around(label.u, label.v, 192, p.vehicle_size / length(label), image.shape[1::-1])
            return any(footage.is_on(box, label) for box in yolo.detect(image, window, p.confidence))

        print(f"| {name} | {' | '.join(f'{np.mean([found(*case) for case in view]):.0%}' for view in (steep, low))} |")


def command(*words: object) -> str:
    """The CPU seconds and peak memory of one `uav-tracking` command, as table cells."""
    return "{:.1f} | {:.0f}".format(*measured(*words))


def detects(coco: dict[str, Path], scratch: Path) -> None:
    print("\n| `detect` of uav123_car16, start to end | CPU s | Peak MB |\n|---|---|---|")
    video, labels = clip("uav123_car16")
    first = ",".join(map(str, footage.corner_and_size(labels[0])))
    for name, weights in coco.items():
        for how, box in (("`--box`", ["--box", first]), ("no `--box`", [])):
            cost = command("detect", video, "--weights", weights, *box, "--out", scratch / "boxes.csv")
            print(f"| {name}, {how} | {cost} |")


def replays(oriented: dict[str, Path], scratch: Path) -> None:
    print("\n| `replay` of the `camera` flight | Covered | Live error, m | Trajectory error, m | CPU s | Peak MB |")
    print("|---" * 6 + "|")
    flight, out = SHARED / "data/flights/camera", scratch / "flight"
    for method in ("default", "paper"):
        for name, weights in oriented.items():
            cost = command("replay", flight / "bag", "--weights", weights, "--method", method, "--out", out)
            score = json.loads(subprocess.check_output([sys.executable, SHARED / "score.py", flight, out]))
            live, path = score["track"], score["trajectory"]
            print(
                f"| {method}, {name} | {live['covered']:.2f} | {live['error_m']:.2f} | {path['error_m']:.2f} | {cost} |"
            )


def back_ends(name: str, weights: Callable[[], Path]) -> dict[str, Path]:
    """The same model for each back end; none if it cannot be had."""
    try:
        return {"ncnn": models.exported(weights()), "PyTorch": weights()}
    except (models.Unavailable, OSError) as reason:
        print(f"Skipped what needs the {name} weights: {reason}.\n")
        return {}


def opencv_trackers() -> dict[str, Tracker]:
    if not hasattr(cv2, "TrackerCSRT_create"):
        print("Skipped OpenCV's trackers: they need opencv-contrib-python, from `make setup-full`.\n")
        return {}
    return {f"OpenCV {name}": partial(opencv, getattr(cv2, f"Tracker{name}_create")) for name in ("CSRT", "KCF")}


def main() -> None:
    if not (SHARED / "data").is_dir():
        print("Skipped: needs the reference data in ../shared.")
        return
    cv2.setNumThreads(0)
    coco, oriented = back_ends("COCO", lambda: SHARED / models.COCO), back_ends("DOTA", models.oriented_weights)
    if coco:
        detectors = {f"`detect`, {name}": partial(ours, weights) for name, weights in coco.items()}
        compare({**detectors, PEER: bytetrack, **opencv_trackers()})
        hide(coco["ncnn"])
        sizes(coco["ncnn"])
    named = {"YOLO11n, COCO": coco, "YOLO26n-obb, DOTA": oriented}
    views({name: weights["ncnn"] for name, weights in named.items() if weights})
    with tempfile.TemporaryDirectory() as scratch:
        detects(coco, Path(scratch))
        replays(oriented, Path(scratch))


if __name__ == "__main__":
    main()
