import math
from concurrent.futures import Future

import cv2
import numpy as np
import pytest
from support.scenes import BLUE, RED, SIZE, WHITE, Car, held

from uav_tracking.detection.hold import LONGEST_CARRY, distance
from uav_tracking.detection.parameters import DetectorParameters
from uav_tracking.detection.stage import Detector
from uav_tracking.messages.detection import LookHint
from uav_tracking.messages.sensors import Picture

RATE = 20


def holding(scene, worker=None, start=0.0):
    detector = Detector(DetectorParameters(), "default", worker)
    detector.add(picture := scene.picture(start))
    detector.hold(picture, scene.box(0, start))
    return detector


def fly(detector, scene, start, end):
    """What the detector says of the pictures after `start`, up to `end`."""
    frames = range(round(start * RATE) + 1, round(end * RATE) + 1)
    return [said for frame in frames for said in detector.add(scene.picture(frame / RATE))]


def is_on(scene, number, detections):
    return held(detections) is not None and distance(held(detections), scene.box(number, detections.time)) < 3


def hint(scene, number, time, seen=True, identity=1):
    box = scene.box(number, time)
    return LookHint(time, box.u, box.v, 10.0, 40.0, seen, identity)


def test_paper_looks_at_every_whole_picture(scene):
    said = fly(Detector(DetectorParameters(), "paper"), scene, 0, 0.25)
    assert [(w.left, w.top, w.right, w.bottom) for w in scene.windows] == [(0, 0, *SIZE)] * 5
    assert [(d.boxes, d.examined, d.size) for d in said] == [((scene.box(0, d.time),), None, SIZE) for d in said]


def test_it_says_that_it_is_scanning_only_while_it_knows_no_vehicles_looks(scene):
    assert {d.scanning for d in fly(Detector(DetectorParameters(), "default"), scene, 0, 0.5)} == {True}
    detector = holding(scene)
    scene.cars[0].hidden = True
    assert {d.scanning for d in fly(detector, scene, 0, 1) + fly(detector, scene, 5, 6)} == {False}


def test_holds_through_a_full_turn_of_the_view_with_few_looks(scene):
    scene.spin = math.tau / 6
    said = fly(holding(scene), scene, 0, 6)
    assert all(is_on(scene, 0, d) for d in said)
    assert sum(bool(d.examined) for d in said) <= 13
    assert all(held(d).carried == (not d.examined) for d in said)
    assert max(abs(math.sin(held(d).angle - scene.spin * d.time)) for d in said) < 0.1


def test_holds_at_one_picture_a_second(scene):
    scene.cars[0].speed = scene.pan = 25
    detector = holding(scene)
    assert all(is_on(scene, 0, detector.add(scene.picture(time))[0]) for time in range(1, 8))


def test_the_tracker_is_not_believed_for_ever(scene):
    detector = holding(scene)
    scene.blind = True
    said = fly(detector, scene, 0, LONGEST_CARRY + 1)
    assert all(is_on(scene, 0, d) for d in said if d.time < LONGEST_CARRY)
    assert not any(d.boxes for d in said if d.time > LONGEST_CARRY)


@pytest.mark.parametrize("colour", [RED, WHITE, (70, 70, 70)])
def test_a_hidden_vehicle_gives_no_box_and_only_yolo_finds_it_again(scene, colour):
    scene.cars[0].colour = colour
    detector = holding(scene)
    fly(detector, scene, 0, 1)
    scene.cars[0].hidden = True
    assert not any(d.boxes for d in fly(detector, scene, 1, 2.5))
    scene.cars[0].hidden, scene.blind = False, True
    assert not any(d.boxes for d in fly(detector, scene, 2.5, 3))
    scene.blind = False
    again = [d for d in fly(detector, scene, 3, 3.6) if d.boxes]
    assert is_on(scene, 0, again[0]) and not held(again[0]).carried


def test_a_twin_parked_beside_it_is_not_taken_for_it(scene):
    scene.cars, scene.pan = [Car(0, 0, WHITE), Car(0, 30, WHITE)], 10
    detector = holding(scene)
    fly(detector, scene, 0, 0.5)
    scene.cars[0].hidden = True
    said = fly(detector, scene, 0.5, 4)
    assert not any(held(d) for d in said) and any(d.boxes for d in said)


def test_a_twin_that_drives_into_its_place_is_not_taken_for_it(scene):
    scene.cars, scene.pan = [Car(0, 0, WHITE), Car(-90, 0, WHITE, speed=30)], 10
    detector = holding(scene)
    fly(detector, scene, 0, 0.5)
    scene.cars[0].hidden = True
    assert not any(held(d) for d in fly(detector, scene, 0.5, 3.5))


def test_it_is_known_by_its_colour_far_from_where_it_was_lost(scene):
    scene.cars, scene.pan = [Car(0, 0, RED), Car(-70, 40, BLUE), Car(60, -50, WHITE)], 0
    detector = holding(scene)
    fly(detector, scene, 0, 0.5)
    scene.cars[0].hidden = True
    assert not any(held(d) for d in fly(detector, scene, 0.5, 1.5))
    scene.cars[0] = Car(250, 120, RED)
    assert is_on(scene, 0, fly(detector, scene, 1.5, 2.2)[-1])


def test_a_change_of_exposure_does_not_lose_it(scene):
    detector = holding(scene)
    fly(detector, scene, 0, 0.6)
    scene.light = 0.5
    assert all(is_on(scene, 0, d) for d in fly(detector, scene, 0.6, 2))


def test_neighbours_come_at_a_lower_rate_inside_what_was_examined(scene):
    scene.cars.append(Car(30, 90, BLUE, speed=60))
    said = [d for d in fly(holding(scene), scene, 0, 4.5) if len(d.boxes) == 2]
    assert [round(d.time) for d in said] == [0, 2, 4]
    for detections in said:
        (left, top, right, bottom), other = detections.examined[0], detections.boxes[1]
        assert distance(other, scene.box(1, detections.time)) == 0 and other.unlike
        assert left < other.u < right and top < other.v < bottom


def test_with_no_target_the_centre_comes_first_and_no_place_is_left_out(scene):
    scene.cars = []
    detector, image = Detector(DetectorParameters(), "default"), scene.picture(0).image
    regions = [detector.add(Picture(frame / 10, image))[0].examined[0] for frame in range(100)]
    left, top, right, bottom = regions[0]
    assert left < 320 < right and top < 180 < bottom
    covered = np.zeros(SIZE[::-1], bool)
    for left, top, right, bottom in (map(round, r) for r in regions if r != (0, 0, *SIZE)):
        covered[top:bottom, left:right] = True
    assert covered.mean() > 0.95


def test_geolocation_chooses_the_vehicle_and_can_change_its_mind(scene):
    scene.cars.append(Car(10, 32, RED, speed=60))
    detector = Detector(DetectorParameters(), "default")
    said = fly(detector, scene, 0, 0.5)
    assert not any(held(d) for d in said)
    detector.add(hint(scene, 0, [d.time for d in said if len(d.boxes) == 2][-1]))
    said = fly(detector, scene, 0.5, 1.1)
    assert all(is_on(scene, 0, d) for d in said)
    detector.add(hint(scene, 1, [d.time for d in said if len(d.boxes) == 2][-1]))
    assert all(is_on(scene, 1, d) for d in fly(detector, scene, 1.1, 1.8))


def test_a_vehicle_of_another_colour_is_not_adopted_even_on_geolocations_word(scene):
    scene.cars.append(Car(60, 22, BLUE))
    detector = holding(scene)
    fly(detector, scene, 0, 1)
    scene.cars[0].hidden = True
    (detections,) = fly(detector, scene, 1, 1.05)
    assert [box.unlike for box in detections.boxes] == [True]
    detector.add(hint(scene, 1, 1.05))
    assert not any(held(d) for d in fly(detector, scene, 1.05, 2))
    scene.cars[0].hidden = False
    assert is_on(scene, 0, fly(detector, scene, 2, 2.5)[-1])


def test_a_new_identity_lets_go_and_searches_at_the_hint(scene):
    scene.cars.append(Car(250, 120, BLUE, speed=60))
    detector = holding(scene)
    detector.add(hint(scene, 0, 0.0))
    fly(detector, scene, 0, 0.5)
    detector.add(hint(scene, 1, 0.5, seen=False, identity=2))
    first = next(d for d in fly(detector, scene, 0.5, 0.7) if d.examined)
    assert first.boxes == (scene.box(1, first.time),)


def test_it_lets_go_of_a_vehicle_that_geolocation_keeps_refusing(scene):
    scene.cars.append(Car(250, 120, RED, speed=60, hidden=True))
    detector, said = holding(scene), []
    for frame in range(2 * RATE):
        detector.add(hint(scene, 1, frame / RATE, seen=False))
        said += fly(detector, scene, frame / RATE, (frame + 1) / RATE)
    assert sum(not held(d).carried for d in said[:20]) >= 8
    assert not any(held(d) for d in said[22:])


class SlowWorker:
    """Finishes each call when told to."""

    def __init__(self):
        self.calls = []

    def submit(self, function, *arguments):
        self.calls.append((Future(), function(*arguments)))
        return self.calls[-1][0]

    def finish(self):
        future, result = self.calls[-1]
        if not future.done():
            future.set_result(result)


def test_a_slow_yolo_call_stalls_nothing_and_its_boxes_are_brought_up_to_date(scene):
    scene.cars.append(Car(-40, 70, BLUE, speed=90))
    scene.spin, worker = 0.3, SlowWorker()
    detector, said = holding(scene, worker), []
    for step in range(10):
        worker.finish()
        said += fly(detector, scene, 0.4 * step, 0.4 * (step + 1))
    ours = [d for d in said if d.time > 0]
    assert [d.time for d in ours] == [frame / RATE for frame in range(1, 4 * RATE + 1)]
    assert all(is_on(scene, 0, d) for d in ours)
    assert sum(not held(d).carried for d in ours) >= 4
    errors = [distance(d.boxes[1], scene.box(1, d.time)) for d in ours if len(d.boxes) > 1]
    assert errors and max(errors) < 3


def test_while_nothing_is_held_a_slow_call_answers_for_its_own_picture(scene):
    worker = SlowWorker()
    detector = Detector(DetectorParameters(), "default", worker)
    assert fly(detector, scene, 0, 0.5) == []
    worker.finish()
    (detections,) = fly(detector, scene, 0.5, 0.55)
    assert detections.boxes == (scene.box(0, 1 / RATE),) and detections.time == 1 / RATE
    detector.add(hint(scene, 0, detections.time))
    assert is_on(scene, 0, fly(detector, scene, 0.55, 0.6)[0])


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (Picture(1.0, np.zeros((0, 0, 3), np.uint8)), "empty"),
        (Picture(1.0, np.zeros((360, 640), np.uint8)), "8-bit colour"),
        (Picture(1.0, np.full((360, 640, 3), np.nan)), "8-bit colour"),
        (Picture(1.0, np.zeros((1, 1, 3), np.uint8)), "between 32 and 8192"),
        (Picture(1.0, np.zeros((40, 9000, 3), np.uint8)), "between 32 and 8192"),
        (Picture(math.nan, np.zeros((360, 640, 3), np.uint8)), "not finite"),
        (Picture(0.5, np.zeros((360, 640, 3), np.uint8)), "repeated or out of order"),
        (Picture(0.2, np.zeros((360, 640, 3), np.uint8)), "repeated or out of order"),
        (LookHint(0.5, math.nan, 0, 1, 40, True, 7), "not finite"),
        (LookHint(0.5, 0, 0, math.inf, 40, False, 7), "not finite"),
    ],
)
def test_a_bad_message_is_counted_and_changes_nothing(scene, method, message, reason):
    detector = Detector(DetectorParameters(), method)
    detector.add(picture := scene.picture(0.5))
    detector.hold(picture, scene.box(0, 0.5))
    assert detector.add(message) == []
    ((text, count),) = detector.health().dropped.items()
    assert reason in text and count == 1
    assert distance(fly(detector, scene, 0.5, 0.6)[-1].boxes[0], scene.box(0, 0.6)) < 3


@pytest.mark.parametrize("spoil", [np.zeros_like, lambda image: np.random.default_rng(0).permutation(image)])
def test_one_ruined_picture_gives_no_box_and_costs_little(scene, spoil):
    detector = holding(scene)
    fly(detector, scene, 0, 1)
    assert detector.add(Picture(1.05, spoil(scene.picture(1.05).image.copy())))[0].boxes == ()
    assert is_on(scene, 0, fly(detector, scene, 1.05, 1.25)[-1])


@pytest.mark.parametrize("jump", [-100.0, 30.0, 1e9])
def test_the_same_vehicle_is_held_after_the_clock_jumps(scene, jump):
    scene.cars.append(Car(0, 50, BLUE, speed=60))
    detector = holding(scene)
    fly(detector, scene, 0, 1)
    for frame in range(21, 30):
        picture = scene.picture(frame / RATE)
        (detections,) = detector.add(Picture(picture.time + jump, picture.image))
    assert distance(held(detections), scene.box(0, picture.time)) < 3


def test_the_size_may_change_from_picture_to_picture(scene):
    detector = holding(scene)
    for frame, size in enumerate([(320, 180), (33, 2000), (2000, 32), (1280, 720)], 1):
        (detections,) = detector.add(Picture(frame / RATE, cv2.resize(scene.picture(frame / RATE).image, size)))
        assert detections.size == size
        assert all(0 <= r[0] <= r[2] <= size[0] and 0 <= r[1] <= r[3] <= size[1] for r in detections.examined)
    assert is_on(scene, 0, fly(detector, scene, 0.2, 0.8)[-1])


@pytest.mark.parametrize("values", [(1e12, -1e12, 0.0, 1e-9), (0.0, 0.0, 1e200, 1e200), (320, 180, 0.0, 40)])
@pytest.mark.parametrize("held_before", [False, True])
def test_the_search_goes_on_whatever_the_hint(scene, values, held_before):
    detector = holding(scene) if held_before else Detector(DetectorParameters(), "default")
    scene.cars, looks = [], 0
    for frame in range(1, 41):
        looks += len(detector.add(scene.picture(frame / 10))[0].examined)
        detector.add(LookHint(frame / 10, *values, False, 1))
    assert looks == 40
