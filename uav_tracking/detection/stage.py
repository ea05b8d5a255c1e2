"""The detector stage: pictures in, boxes out."""

import math
from collections import Counter, deque
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace

import numpy as np

from uav_tracking.detection.appearance import length
from uav_tracking.detection.hold import LONGEST_BLINK, Hold, distance
from uav_tracking.detection.motion import CameraMotion, moved
from uav_tracking.detection.parameters import DetectorParameters
from uav_tracking.detection.schedule import Schedule
from uav_tracking.detection.tracker import Tracker
from uav_tracking.detection.yolo import BORDER, Window, Yolo
from uav_tracking.errors import BadMessage
from uav_tracking.geometry.frames import Array
from uav_tracking.messages.detection import Box, Detections, LookHint, Region
from uav_tracking.messages.sensors import Picture
from uav_tracking.parameters import Method
from uav_tracking.stage import Health

SIDES = 32, 8192
"""The limits on a picture's width and height."""
LONGEST_GAP = 1.5
"""Seconds. A stamp further than this from the last, either way, starts a new run of pictures."""
HINT_LIFE = 2.0
LONGEST_DISPUTE = 1.0
"""Seconds for which a vehicle is held although geolocation expects the target elsewhere."""
FAINT = 0.05
"""The least score for the held vehicle, whose place and looks speak for it too."""
MAX_BROUGHT_FORWARD = 12
_SAME_STAMP = 1e-4


@dataclass(frozen=True)
class _Look:
    """One call of YOLO, and what was known when it began."""

    picture: Picture
    window: Window
    hold: Hold | None
    expected: Box | None
    sigma: float
    boxes: "Future[list[Box]]"


class Detector:
    """Under `paper`, YOLO on every whole picture. By default, YOLO on a part now and then, and a tracker between.

    With no `worker` it answers every picture at once, and the same way on every run. With one, YOLO runs there
    while the tracker goes on, and a picture of which nothing is known gets no answer.
    """

    inputs = (Picture, LookHint)

    def __init__(self, parameters: DetectorParameters, method: Method, worker: Executor | None = None) -> None:
        self._parameters, self._method, self._worker = parameters, method, worker
        self._yolo = Yolo(parameters)
        self._dropped: Counter[str] = Counter()
        self._pictures = self._looks = 0
        self._hold: Hold | None = None
        self._identity: int | None = None
        self._time = -math.inf
        self._start((1, 1))

    def _start(self, size: tuple[int, int]) -> None:
        """Forgets all that is tied to earlier pictures."""
        self._size = size
        self._motion = CameraMotion()
        self._schedule = Schedule(self._parameters, size)
        self._look: _Look | None = None
        self._hint: LookHint | None = None
        self._sightings: deque[tuple[Picture, tuple[Box, ...]]] = deque(maxlen=4)
        self._answered, self._disputed, self._borne_out = -math.inf, math.inf, False

    def hold(self, picture: Picture, box: Box) -> None:
        """Takes the vehicle in `box` for the target. `picture` is the last one given, or nearly."""
        self._hold, self._disputed = Hold(picture, box), math.inf

    def add(self, message: Picture | LookHint) -> list[Detections]:
        try:
            if isinstance(message, LookHint):
                self._heed(message)
                return []
            self._admit(message)
        except BadMessage as reason:
            self._dropped[str(reason)] += 1
            return []
        if self._method == "paper":
            self._looks += 1
            window = Window.whole(self._size, self._parameters.frame_size)
            boxes = self._yolo.detect(message.image, window, self._parameters.confidence)
            return [Detections(message.time, tuple(boxes), None, self._size)]
        return self._work(message)

    def advance(self, now: float) -> list[Detections]:
        return []

    def health(self) -> Health:
        state = "scanning" if self._hold is None else "searching" if self._hold.box is None else "holding"
        return Health(
            dropped=dict(self._dropped),
            values={"detector_state": state, "pictures": self._pictures, "yolo_calls": self._looks},
        )

    def picture_of(self, detections: Detections) -> Picture | None:
        """With a worker, boxes may belong to an earlier picture than the one just given."""
        return next((picture for picture, _ in self._sightings if picture.time == detections.time), None)

    def _work(self, picture: Picture) -> list[Detections]:
        self._motion.add(picture)
        said, news = [], Detections(picture.time, (), (), self._size)
        if self._look and self._look.boxes.done():
            seen, found = self._finish(self._look)
            if seen.time > self._answered:
                said.append(self._say(seen, found))
            else:
                news = self._bring_forward(seen, found, picture)
        if self._hold:
            self._follow(self._hold, picture)
        if not self._look and (window := self._choose(picture.time)):
            look = self._begin(picture, window)
            if not self._worker:
                news = self._finish(look)[1]
        news = self._with_held(news)
        if news.boxes or news.examined or not self._worker:
            said.append(self._say(picture, news))
        return said

    def _follow(self, hold: Hold, picture: Picture) -> None:
        hold.follow(picture, self._motion)
        hint = self._fresh_hint()
        if hint is None or hint.seen:
            return
        if (
            hold.box
            and picture.time - self._disputed > LONGEST_DISPUTE
            and math.hypot(hold.box.u - hint.u, hold.box.v - hint.v) > 3 * hint.sigma + hint.size
        ):
            hold.disown()
        if hold.box is None and picture.time - hold.tracker.time > LONGEST_BLINK:
            hold.expect(hint.u, hint.v, hint.sigma, hint.size)

    def _choose(self, time: float) -> Window | None:
        if self._hold is None:
            recent = [
                moved(box, self._motion.since(picture.time))
                for picture, boxes in self._sightings
                if time - picture.time < HINT_LIFE
                for box in boxes
            ]
            return self._schedule.scanning(time, self._fresh_hint(), recent)
        if self._hold.box is None:
            return self._schedule.lost(time, self._hold, self._motion.thumbnail)
        # Only YOLO's boxes can convince geolocation that this is the target.
        return self._schedule.holding(time, self._hold, urgent=self._disputed < time and bool(self._fresh_hint()))

    def _begin(self, picture: Picture, window: Window) -> _Look:
        hold, confidence = self._hold, self._parameters.confidence
        arguments = picture.image, window, min(FAINT, confidence) if hold else confidence
        if self._worker:
            boxes = self._worker.submit(self._yolo.detect, *arguments)
        else:
            boxes = Future()
            boxes.set_result(self._yolo.detect(*arguments))
        self._looks += 1
        self._look = _Look(picture, window, hold, hold.expected if hold else None, hold.sigma if hold else 0.0, boxes)
        return self._look

    def _finish(self, look: _Look) -> tuple[Picture, Detections]:
        """What YOLO found, in the picture that it looked at."""
        self._look, boxes, picture = None, look.boxes.result(), look.picture
        others = [box for box in boxes if box.score >= self._parameters.confidence]
        found = []
        if look.hold and look.expected and look.hold is self._hold:
            motion = self._motion.since(picture.time)
            own, unlike = look.hold.recognise(picture, boxes, look.expected, look.sigma, motion)
            others = [replace(box, unlike=box in unlike) for box in others if box is not own]
            if own:
                look.hold.confirm(picture, own)
                found = [replace(own, held=True)]
        vehicle = length(look.expected) if look.expected else self._parameters.vehicle_size / look.window.scale
        examined = look.window.inner((0.5 + BORDER) * vehicle, self._size)
        return picture, Detections(picture.time, (*found, *others), (examined,), self._size)

    def _bring_forward(self, seen: Picture, found: Detections, picture: Picture) -> Detections:
        """Moves YOLO's findings into `picture`: later pictures have been answered, and stamps must not go back."""
        motion = self._motion.since(seen.time)
        others = [box for box in found.boxes if not box.held][:MAX_BROUGHT_FORWARD]
        boxes = [replace(now, carried=False) for box in others if (now := Tracker(seen, box).follow(picture, motion))]
        examined = tuple(_shifted(region, motion, self._size) for region in found.examined or ())
        self._borne_out = any(box.held for box in found.boxes)
        return Detections(picture.time, tuple(boxes), examined, self._size)

    def _with_held(self, news: Detections) -> Detections:
        borne_out, self._borne_out = self._borne_out, False
        if self._hold is None or self._hold.box is None or any(box.held for box in news.boxes):
            return news
        held = replace(self._hold.box, held=True, carried=not borne_out)
        others = (box for box in news.boxes if distance(box, held) > 0.3 * min(held.width, held.height))
        return replace(news, boxes=(held, *others))

    def _say(self, picture: Picture, detections: Detections) -> Detections:
        self._answered = picture.time
        if not all(box.carried for box in detections.boxes):
            self._sightings.append((picture, detections.boxes))
        return detections if self._hold else replace(detections, scanning=True)

    def _heed(self, hint: LookHint) -> None:
        """Geolocation says which vehicle is the target, and is believed unless the colours plainly say otherwise."""
        if not math.isfinite(hint.time + hint.u + hint.v + hint.sigma + hint.size) or hint.size <= 0:
            raise BadMessage("look hint is not finite")
        if not -_SAME_STAMP <= self._time - hint.time < HINT_LIFE or (self._hint and hint.time < self._hint.time):
            return
        side = max(self._size)
        u, v, sigma = np.clip((hint.u, hint.v, hint.sigma), -10 * side, 10 * side).tolist()
        self._hint = replace(hint, u=u, v=v, sigma=abs(sigma), size=min(max(hint.size, 4.0), side))
        another, self._identity = self._identity not in (None, hint.identity), hint.identity
        if another:
            self._hold = None
        if not hint.seen:
            self._disputed = min(self._disputed, hint.time) if self._hold and self._hold.box else math.inf
            return
        self._disputed = math.inf
        for picture, boxes in self._sightings:
            if abs(picture.time - hint.time) < _SAME_STAMP:
                box = min(boxes, key=lambda box: math.hypot(box.u - hint.u, box.v - hint.v))
                meant = math.hypot(box.u - hint.u, box.v - hint.v) < length(box) / 2 and not box.carried
                if meant and (
                    self._hold is None or (not (box.held or box.unlike) and hint.time >= self._hold.confirmed)
                ):
                    self.hold(picture, box)

    def _fresh_hint(self) -> LookHint | None:
        """The last hint, moved into the newest picture."""
        if self._hint is None or self._time - self._hint.time > HINT_LIFE:
            return None
        u, v, _ = (self._motion.since(self._hint.time) @ (self._hint.u, self._hint.v, 1)).tolist()
        return replace(self._hint, u=u, v=v)

    def _admit(self, picture: Picture) -> None:
        image, elapsed = picture.image, picture.time - self._time
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise BadMessage("picture is empty or not 8-bit colour")
        if min(image.shape[:2]) < SIDES[0] or max(image.shape[:2]) > SIDES[1]:
            raise BadMessage(f"picture's sides are not between {SIDES[0]} and {SIDES[1]} pixels")
        if not math.isfinite(picture.time):
            raise BadMessage("picture's stamp is not finite")
        if -LONGEST_GAP < elapsed <= 0:
            raise BadMessage("picture is repeated or out of order")
        self._time, size = picture.time, (image.shape[1], image.shape[0])
        self._pictures += 1
        if size != self._size or abs(elapsed) >= LONGEST_GAP:
            if self._hold:
                self._hold.restart(picture.time, size)
            self._start(size)


def _shifted(region: Region, motion: Array, size: tuple[int, int]) -> Region:
    """`region` moved with the ground at its centre, and cut to the picture."""
    centre = np.reshape(region, (2, 2)).mean(axis=0)
    corners = np.reshape(region, (2, 2)) + (motion @ (*centre, 1))[:2] - centre
    left, top, right, bottom = np.clip(corners, 0, size).ravel().tolist()
    return left, top, right, bottom
