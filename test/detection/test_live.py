import queue
import threading
from contextlib import closing

import pytest
from support.scenes import held

from uav_tracking.detection.drawing import CARRIED, FOUND, annotated
from uav_tracking.detection.live import OVERTAKEN, LiveDetector
from uav_tracking.detection.parameters import DetectorParameters
from uav_tracking.errors import BadMessage
from uav_tracking.messages.detection import Box, Detections, LookHint

PATIENCE = 60


def live(method, said):
    return closing(LiveDetector(DetectorParameters(), method, lambda *pair: said.put(pair)))


def test_only_the_newest_picture_is_decoded_and_the_rest_are_counted(scene):
    said, busy, go = queue.Queue(), threading.Event(), threading.Event()

    def slow():
        busy.set()
        go.wait(PATIENCE)
        raise BadMessage("corrupt")

    with live("paper", said) as detector:
        detector.offer(slow)
        assert busy.wait(PATIENCE)
        for _ in range(4):
            detector.offer(lambda: pytest.fail("decoded"))
        detector.offer(lambda: scene.picture(1.0))
        go.set()
        assert said.get(timeout=PATIENCE)[1].time == 1.0
        assert detector.health().dropped == {OVERTAKEN: 4, "corrupt": 1}


def test_the_tracker_answers_while_yolo_hangs(scene, monkeypatch):
    said, go, detect = queue.Queue(), threading.Event(), scene.detect
    monkeypatch.setattr(scene, "detect", lambda *a: (not scene.windows or go.wait(PATIENCE)) and detect(*a))
    with live("default", said) as detector:
        for frame in range(1000):
            detector.offer(lambda time=frame / 1e4: scene.picture(time))
            if go.wait(0.02) or not said.empty():
                break
        picture, first = said.get_nowait()
        assert picture.time == first.time
        detector.add(LookHint(first.time, first.boxes[0].u, first.boxes[0].v, 5, 40, True, 1))
        for frame in range(3, 25):
            detector.offer(lambda time=frame / 20: scene.picture(time))
            assert held(said.get(timeout=PATIENCE)[1]).carried
        go.set()


def test_a_picture_is_done_only_once_yolo_is(scene, monkeypatch):
    order, done = [], threading.Event()
    monkeypatch.setattr(scene, "detect", lambda *_: done.wait(0.1) or order.append("looked") or [])
    with live("default", queue.Queue()) as detector:
        detector.offer(lambda: scene.picture(0.0), done.set)
        assert done.wait(PATIENCE)
    assert order == ["looked"]


def test_a_fault_on_its_thread_reaches_the_caller(scene):
    done = threading.Event()
    with live("paper", queue.Queue()) as detector:
        detector.offer(lambda: 1 / 0, done.set)
        assert done.wait(PATIENCE)
        with pytest.raises(ZeroDivisionError):
            detector.offer(lambda: scene.picture(0.0))


@pytest.mark.parametrize(("carried", "colour"), [(True, CARRIED), (False, FOUND)])
def test_the_drawing_tells_the_trackers_box_from_yolos(scene, carried, colour):
    image = scene.picture(0).image
    before = image.copy()
    drawn = annotated(image, Detections(0, (Box(100, 100, 40, 20, 0.5, held=True, carried=carried),)))
    assert tuple(drawn[110, 100]) == colour and (image == before).all()
