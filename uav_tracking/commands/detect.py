"""`uav-tracking detect`: hold one vehicle through a video."""

import argparse
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from uav_tracking.commands.options import add_options, config_from
from uav_tracking.errors import UserError
from uav_tracking.files import result_file
from uav_tracking.messages.detection import Box

HEADER = "frame,x,y,w,h,score\n"
MARK = b"\0\0\0\x1dfreeuav-tracking annotate"
"""An MP4 box that players skip. It ends our videos, so that we never write over anyone else's."""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument("--weights", required=True, metavar="MODEL", help="a .pt file, or a folder from `export`")
    parser.add_argument(
        "--box",
        type=_box,
        metavar="X,Y,W,H",
        help="the vehicle in the first frame: top-left corner and size in pixels "
        "(default: the first that holds steady nearest the centre)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="CSV", help="where to write the boxes")
    parser.add_argument("--annotated", type=Path, metavar="MP4", help="also write the video with the boxes drawn")
    add_options(parser, "config")


def run(args: argparse.Namespace) -> None:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # We say what is wrong with a video ourselves.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    import cv2
    from tqdm import tqdm

    from uav_tracking.detection.footage import Video, follow
    from uav_tracking.detection.stage import Detector

    cv2.setNumThreads(0)  # Its pool costs more than it saves on such small patches.
    parameters = config_from(args).detector
    video = Video(args.video.expanduser(), parameters.threads)
    if args.box and not (0 <= args.box.u < video.size[0] and 0 <= args.box.v < video.size[1]):
        raise UserError(f"--box lies outside the {video.size[0]} by {video.size[1]} video. Give X,Y,W,H in its pixels.")
    if args.annotated and args.annotated.resolve() in (args.video.resolve(), args.out.resolve()):
        raise UserError("--annotated names the same file as VIDEO or --out. Choose another name.")
    frames = held = 0
    with ExitStack() as stack:
        draft = stack.enter_context(result_file(args.out, _is_boxes))
        draw = stack.enter_context(_annotating(args.annotated, video.rate, video.size)) if args.annotated else None
        table = stack.enter_context(draft.open("w", encoding="utf-8"))
        table.write(HEADER)
        results = follow(Detector(parameters, "default"), video, args.box)
        for picture, detections in tqdm(results, total=video.frames or None, unit="frame", leave=False, disable=None):
            for box in detections.boxes:
                if box.held:
                    width, height = box.extent
                    x, y = box.u - width / 2, box.v - height / 2
                    table.write(f"{frames},{x:.1f},{y:.1f},{width:.1f},{height:.1f},{box.score:.3f}\n")
                    held += 1
            if draw:
                draw(picture.image, detections)
            frames += 1
        table.close()
    print(f"Held the vehicle in {held} of {frames} frames. Wrote {args.out}.")
    if frames < 0.98 * video.frames - 1:
        print(f"Only {frames} of the video's {video.frames} frames could be read: it is damaged.", file=sys.stderr)
    if held < frames / 2:
        print("Steep views need oriented-box weights, and low views COCO's: see docs/detector.md.", file=sys.stderr)


@contextmanager
def _annotating(path: Path, rate: float, size: tuple[int, int]) -> Iterator[Callable[[Any, Any], object]]:
    import cv2

    from uav_tracking.detection.drawing import annotated

    if path.suffix.lower() != ".mp4":
        raise UserError(f"--annotated writes MP4. Name it {path.with_suffix('.mp4')}.")
    with result_file(path, _is_annotated) as draft:
        writer = cv2.VideoWriter(str(draft), cv2.VideoWriter.fourcc(*"mp4v"), rate, size)
        try:
            yield lambda image, detections: writer.write(annotated(image, detections))
        finally:
            writer.release()
        if not cv2.VideoCapture(str(draft)).isOpened():  # OpenCV 4's writer reports no errors.
            raise UserError(f"Cannot write {path}. Is the disk full?")
        with draft.open("ab") as file:
            file.write(MARK)


def _is_boxes(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(HEADER)) == HEADER


def _is_annotated(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(MARK)))
        return file.read() == MARK


def _box(text: str) -> Box:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("give four numbers, as in 657,195,40,27") from None
    if not (math.isfinite(x + y + width + height) and min(width, height) >= 2):
        raise argparse.ArgumentTypeError("give pixels, with a width and height of at least 2")
    return Box(x + width / 2, y + height / 2, width, height, 1.0, "vehicle")
