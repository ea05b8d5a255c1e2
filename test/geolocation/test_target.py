"""Choosing the target and taking it up again, with three pictures a second as in a search."""

from dataclasses import replace

import numpy as np
import pytest
from support.geolocating import ALONE, follow, record

from uav_tracking.messages.detection import Detections
from uav_tracking.messages.tracking import Target, TrackState

QUIET = ALONE | {"camera.gap_every": 0.0, "camera.false_boxes": 0.0, "camera.miss_share": 0.0}
SLOW = QUIET | {"rates.camera": 3.0}


def rows_with(flight, boxes_of):
    """Seconds and `Target`s, when each picture's boxes are `boxes_of(seconds, boxes)`."""
    begun = flight.times[0]

    def changed(message):
        if isinstance(message, Detections):
            return replace(message, boxes=tuple(boxes_of(message.time - begun, message.boxes)))
        return message

    run = follow(flight, steps=[(time, list(map(changed, sensed))) for time, sensed in flight.steps])
    return [(row.time - begun, row) for row in run.of(Target)]


def test_the_central_car_is_chosen_although_it_misses_some_boxes():
    flight = record(10.0, seed=2, changes=SLOW | {"target.speed": 0.0})

    def boxes_of(seconds, boxes):
        others = aside(boxes, 300)
        return others if 1.5 < seconds < 2.5 else [*others, *boxes]

    _, last = rows_with(flight, boxes_of)[-1]
    assert abs(flight.errors([last.time], last.position[None])).max() < 15


def aside(boxes, *shifts):
    return [replace(box, u=box.u + shift) for box in boxes for shift in shifts]


@pytest.mark.parametrize("hidden", [(0.0, 8.0), (1.5, 8.0)])
def test_cars_at_the_side_do_not_become_the_target_while_the_central_one_is_hidden(hidden):
    flight = record(12.0, seed=2, changes=SLOW | {"target.speed": 0.0})
    rows = rows_with(
        flight, lambda at, boxes: aside(boxes, -350, 400) + ([] if hidden[0] < at < hidden[1] else [*boxes])
    )
    tracked = [row for _, row in rows if row.state is TrackState.TRACKING]
    assert rows[-1][1].state is TrackState.TRACKING
    assert abs(flight.errors([row.time for row in tracked], np.array([row.position for row in tracked]))).max() < 20


@pytest.mark.parametrize(("shifts", "soonest", "latest"), [((350,), 0.0, 3.0), ((-350, 400), 12.0, 14.0)])
def test_a_car_at_the_side_is_taken_at_once_if_alone_and_otherwise_after_a_wait(shifts, soonest, latest):
    flight = record(15.0, seed=2, changes=SLOW | {"target.speed": 0.0})
    assert soonest < rows_with(flight, lambda _, boxes: aside(boxes, *shifts))[0][0] < latest


def test_a_car_whose_box_flickers_is_chosen_all_the_same():
    flight = record(5.0, seed=2, changes=QUIET | {"rates.camera": 15.0})
    rows = rows_with(flight, lambda seconds, boxes: boxes if seconds % 0.6 < 0.2 else ())
    assert rows[0][0] < 2.0


def test_a_car_that_the_detector_holds_is_shown_at_once_and_taken_after_three_boxes():
    flight = record(65.0, seed=5, changes=SLOW, blackouts=[(20.0, 40.0)])
    back = []

    def boxes_of(seconds, boxes):
        back.extend(seconds for _ in boxes if seconds > 30)
        return [replace(box, held=True) for box in boxes]

    rows = [pair for pair in rows_with(flight, boxes_of) if pair[0] > 30]
    assert next(seconds for seconds, row in rows if row.covariance[0, 0] < 30**2) < back[1]
    assert back[2] <= next(seconds for seconds, row in rows if row.state is TrackState.TRACKING) < back[3]


def test_a_car_that_is_held_only_now_and_then_is_given_up_as_a_look_alike():
    flight = record(32.0, seed=5, changes=QUIET, blackouts=[(15.0, 10.0)])

    def states(is_held):
        rows = rows_with(flight, lambda seconds, boxes: [replace(box, held=is_held(seconds)) for box in boxes])
        return [row.state for seconds, row in rows if seconds > 25]

    look_alike = states(lambda seconds: seconds < 26 or round(seconds * 10) % 5 == 0)
    assert TrackState.TRACKING in look_alike and look_alike[-1] is TrackState.SEARCHING
    assert states(lambda seconds: True)[-1] is TrackState.TRACKING


@pytest.mark.parametrize(("held_before", "state"), [(True, TrackState.SEARCHING), (False, TrackState.TRACKING)])
def test_a_car_that_is_never_held_is_given_up_if_the_target_was_held(held_before, state):
    """Otherwise the detector's silence says nothing, as when a replay follows another car than the flight did."""
    flight = record(32.0, seed=5, changes=QUIET | {"target.speed": 0.0}, blackouts=[(15.0, 4.0)])
    rows = rows_with(flight, lambda at, boxes: [replace(box, held=at < (17 if held_before else 2)) for box in boxes])
    assert any(row.state is TrackState.TRACKING for seconds, row in rows if seconds > 19)
    assert rows[-1][1].state is state
