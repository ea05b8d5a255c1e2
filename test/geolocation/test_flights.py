"""Calibration, choice of vehicle and hindsight, on simulated flights."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.geolocating import ALONE, KEEPING_PACE, follow, long_road, model_of, open_town, record

from uav_tracking.geolocation import delay as delay_search
from uav_tracking.geolocation.parameters import starting_values
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.detection import Box, Detections, LookHint, PixelSelection
from uav_tracking.messages.sensors import GimbalAttitude
from uav_tracking.messages.tracking import Calibration, PointSelection, Target, TrackState


@cache
def in_traffic():
    return follow(record(150.0, seed=11, changes={"parked": 12.0, "oncoming": 4.0}), hindsight=True)


def test_the_calibration_is_found_within_its_own_uncertainty():
    run = in_traffic()
    flaws, learnt = run.flight.simulator.flaws, run.of(Calibration)[-1].values
    names = ("mount_roll_deg", "mount_pitch_deg", "mount_yaw_deg", "tilt_offset_deg", "heading_bias_deg")
    for name, true in zip(names, np.degrees([*flaws.mount, flaws.tilt, -flaws.heading]), strict=True):
        value, sigma = learnt[name]
        assert abs(value - true) < 3.5 * sigma < 2.5, name
    assert learnt["camera_delay"][0] == pytest.approx(flaws.delay, abs=0.02)


def test_it_stays_on_the_target_among_parked_and_oncoming_cars():
    run = in_traffic()
    assert run.misses(after=40).mean() < 2.0 < follow(run.flight, {"method": "paper"}).misses(after=40).mean() / 2
    assert (run.misses(after=10) > 15).mean() < 0.01
    assert np.diff([row.time for row in run.of(Target)]).max() <= 0.2 + 1e-6


def test_hindsight_has_the_calibration_from_the_first_second_and_bridges_gaps():
    run = in_traffic()
    path = run.hindsight.solve()
    assert run.flight.misses(path.times, path.positions, until=15).mean() < min(2.5, run.misses(until=15).mean())
    assert run.flight.misses(path.times, path.positions, visible=False).mean() < 3.0
    assert np.diff(path.times).max() < 0.21
    assert set(path.states) == {TrackState.TRACKING, TrackState.COASTING}


def test_the_next_flight_starts_from_the_calibration():
    run = in_traffic()
    again = follow(run.flight, starting_values(run.of(Calibration)[-1]), steps=run.flight.steps[:150])
    assert again.misses().mean() < 0.7 * run.misses(until=15).mean()


def test_cutting_a_flight_short_changes_no_earlier_row():
    run = in_traffic()
    cut = follow(run.flight, steps=run.flight.steps[:250]).of(Target)
    assert len(cut) > 200
    assert [(row.time, *row.position) for row in cut] == [
        (row.time, *row.position) for row in run.of(Target)[: len(cut)]
    ]


@pytest.mark.parametrize("delay", [0.0, 0.55, 1.0])
def test_a_delay_of_up_to_a_second_is_found(delay):
    run = follow(record(25.0, seed=3, changes=ALONE | {"camera.delay": delay}))
    assert run.of(Calibration)[-1].values["camera_delay"][0] == pytest.approx(delay, abs=0.04)


def test_a_well_calibrated_rig_gets_no_worse():
    flight = record(60.0, seed=4, changes=ALONE | {"biases": 0.0, "camera.delay": 0.0})
    assert follow(flight).misses(after=10).mean() < follow(flight, {"method": "paper"}).misses(after=10).mean() + 0.5


@pytest.mark.parametrize("seed", [508, 517, 519])
def test_with_more_vehicles_than_it_keeps_a_parked_one_does_not_pass_for_the_hidden_target(seed):
    run = follow(record(50.0, seed, {"parked": 25.0, "oncoming": 6.0}))
    assert run.misses(after=25)[~run.searching(after=25)].max() < 15.0


def test_a_search_for_the_delay_that_never_decides_still_gives_the_filter_its_start(monkeypatch):
    monkeypatch.setattr(delay_search, "DECISIVE", np.inf)
    run = follow(record(14.0, seed=3, changes=ALONE | {"camera.delay": 1.0, "camera.gap_every": 0.0}))
    learnt = [value for row in run.of(Calibration) if (value := row.values["camera_delay"][0])]
    assert learnt and np.array(learnt) == pytest.approx(1.0, abs=0.1)


def test_false_boxes_before_the_delay_is_known_do_not_take_the_target_away():
    changes = ALONE | {"pilot": "straight", "biases": 0.0, "camera.delay": 0.0}
    run = follow(record(8.0, seed=8053, changes=changes | {"gimbal.frame": "heading"}))
    assert {row.state for row in run.of(Target)} == {TrackState.TRACKING}
    assert run.misses().max() < 8


def test_error_between_the_gimbals_reports_is_told_from_steady_jitter():
    """Between reports at 5 Hz the picture jerks by up to 50 px, which is what a wobble of about 1.8 rad/s² gives."""
    changes = ALONE | {"biases": 0.0, "camera.delay": 0.0, "rates.gimbal": 5.0, "rates.camera": 15.0}
    flight = record(50.0, seed=4, changes=changes)
    first = next(each.time for _, sensed in flight.steps for each in sensed if isinstance(each, GimbalAttitude))
    random = np.random.default_rng(0)

    def jerked(message):
        if not isinstance(message, Detections):
            return message
        elapsed = message.time - first
        lag = 50.0 * abs(math.sin(5 * math.pi * elapsed)) * random.uniform(-1, 1)
        return replace(message, boxes=tuple(replace(box, v=box.v + lag) for box in message.boxes))

    steps = [(time, list(map(jerked, sensed))) for time, sensed in flight.steps]
    smooth, jerky = (follow(flight, steps=each).chain.stages[0].locator for each in (flight.steps, steps))
    assert jerky.navigation.history.lens_wobble == pytest.approx(1.8, rel=0.3)
    assert smooth.navigation.history.lens_wobble < 0.6
    assert jerky.tracker.jitter < 2 * smooth.tracker.jitter


def test_what_straight_flight_cannot_show_stays_in_the_covariance():
    run = follow(record(14.0, seed=8, changes=ALONE | {"pilot": "straight"}))
    assert np.mean(run.surprises() ** 2 < 5.99) > 0.9
    assert run.of(Calibration)[-1].values["heading_bias_deg"][1] > 1.5


def test_a_long_straight_chase_teaches_it_nothing_false():
    """A filter that learns from it ends ten times as far off as the paper's method."""
    changes = KEEPING_PACE | {"target.speed": 17.0, "aircraft.wind": 4.0, "biases": 0.0, "camera.delay": 0.0}
    flight = record(110.0, seed=9, changes=changes, roads=long_road())
    run, paper = follow(flight, hindsight=True), follow(flight, {"method": "paper"}).misses(after=60).mean()
    path = run.hindsight.solve()
    assert run.misses(after=60).mean() < 1.5 * paper
    assert flight.misses(path.times, path.positions, after=60).mean() < 1.5 * paper


def test_a_stray_box_before_the_target_is_found_again_stays_out_of_its_path():
    """With part of each picture examined, one stray box lingers for seconds, and the target's then join it."""
    flight = record(50.0, seed=5, changes=ALONE | {"camera.gap_every": 0.0, "camera.false_boxes": 0.0})
    begun = flight.times[0]

    def changed(message):
        if not isinstance(message, Detections):
            return message
        elapsed, boxes = message.time - begun, message.boxes
        if 25 < elapsed < 40:
            boxes = tuple(replace(box, u=box.u + 200) for box in boxes if 36.5 < elapsed < 36.6)
        return replace(message, boxes=boxes, examined=((0, 0, *message.size),))

    run = follow(flight, steps=[(time, list(map(changed, sensed))) for time, sensed in flight.steps], hindsight=True)
    path = run.hindsight.solve()
    in_the_gap = (path.times > begun + 27) & (path.times < begun + 39)
    assert path.times[-1] > begun + 49
    assert {state for state, inside in zip(path.states, in_the_gap, strict=True) if inside} == {TrackState.COASTING}


def test_a_long_gap_is_bridged_along_the_roads():
    flight = record(
        110.0, seed=21, changes=ALONE | {"target.stop_share": 0.0, "camera.gap_every": 0.0}, blackouts=[(55.0, 35.0)]
    )
    paths = [follow(flight, roads=roads, hindsight=True).hindsight.solve() for roads in (None, open_town())]
    without, along = (flight.misses(path.times, path.positions, 56, 90, visible=False).mean() for path in paths)
    assert along < 0.7 * without
    path = paths[1]
    gap = path.positions[(path.times > flight.times[0] + 55) & (path.times < flight.times[0] + 90), None, :2]
    assert np.linalg.norm(gap - flight.positions[:, :2], axis=2).min(axis=1).max() < 8


def test_a_road_beside_the_target_does_not_drag_it():
    run, roads = in_traffic(), open_town()
    beside = replace(
        roads, frame=replace(roads.frame, lat=roads.frame.lat + 11 / 111_195, lon=roads.frame.lon + 15 / 111_195)
    )
    assert follow(run.flight, roads=beside).misses(after=40).mean() < run.misses(after=40).mean() + 0.2


def test_with_no_terrain_model_it_follows_a_slope():
    """The ground rises 1 in 16 towards the north-east."""
    frame = open_town().frame
    heights = np.array([[0.0, 1.0], [-1.0, 0.0]]) * 0.04 * 111_195 / 16 / math.sqrt(2)
    east = 0.02 / math.cos(math.radians(frame.lat))
    slope = Terrain(heights, frame.lat + 0.02, frame.lon - east, 0.04, 2 * east)
    flight = record(150.0, seed=1, changes=ALONE | {"target.roam": 1500.0}, terrain=slope)
    assert np.ptp(flight.positions[:, 2]) > 25
    level = follow(flight, {"geolocation.slopes": False}).misses(after=90).mean()
    assert follow(flight).misses(after=90).mean() < 0.6 * level
    assert follow(flight, terrain=slope).misses(after=90).mean() < 0.3 * level


def test_the_error_of_a_terrain_model_is_learnt_from_parked_cars():
    """The ground is level, and the model has waves of 4 m on it."""
    run = in_traffic()
    model = model_of(lambda east, south: 47.0 + 4.0 * np.sin(math.tau * (0.8 * east + 0.6 * south) / 500.0))
    assert follow(run.flight, terrain=model).misses(after=40).mean() < 2 * run.misses(after=40).mean()


def without_the_target(run, start, stop=math.inf):
    """The flight's steps with the target's own boxes taken out for a while."""
    own = {hint.time: (hint.u, hint.v) for hint in run.of(LookHint) if hint.seen}
    begun = run.flight.times[0]

    def hidden(message):
        if isinstance(message, Detections) and start <= message.time - begun < stop:
            return replace(
                message, boxes=tuple(box for box in message.boxes if (box.u, box.v) != own.get(message.time))
            )
        return message

    return [(time, [hidden(message) for message in sensed]) for time, sensed in run.flight.steps]


def test_when_the_target_has_gone_it_says_searching_rather_than_follow_another_car():
    run = in_traffic()
    rows = follow(run.flight, steps=without_the_target(run, 50.0)[:900]).of(Target)
    assert {row.state for row in rows if row.time - run.flight.times[0] > 54} == {TrackState.SEARCHING}


def test_boxes_of_the_appearance_tracker_never_confirm_that_it_is_found_again():
    flight = record(30.0, seed=5, changes=ALONE | {"camera.gap_every": 0.0}, blackouts=[(15.0, 5.0)])

    def carried(message):
        if isinstance(message, Detections) and message.time - flight.times[0] > 10:
            return replace(message, boxes=tuple(replace(box, carried=True, held=True) for box in message.boxes))
        return message

    rows = follow(flight, steps=[(time, list(map(carried, sensed))) for time, sensed in flight.steps]).of(Target)
    states = {round(row.time - flight.times[0]): row.state for row in rows}
    assert (states[13], states[28]) == (TrackState.TRACKING, TrackState.SEARCHING)
    assert follow(flight).of(Target)[-1].state is TrackState.TRACKING


def test_a_detector_that_has_forgotten_the_targets_looks_does_not_rule_it_out():
    flight = record(25.0, seed=11, changes={"parked": 20.0, "camera.gap_every": 0.0}, blackouts=[(15.0, 4.0)])
    own = {hint.time: (hint.u, hint.v) for hint in follow(flight).of(LookHint) if hint.seen}

    def held(message):
        if isinstance(message, Detections) and message.time - flight.times[0] < 16:
            marked = (replace(box, held=(box.u, box.v) == own.get(message.time)) for box in message.boxes)
            return replace(message, boxes=tuple(marked))
        return replace(message, scanning=True) if isinstance(message, Detections) else message

    run = follow(flight, steps=[(time, list(map(held, sensed))) for time, sensed in flight.steps])
    assert run.of(Target)[-1].state is TrackState.TRACKING
    assert run.surprises().max() < 5


@cache
def two_cars():
    """A car that never moves and, 8 s in, a second box 150 px to its right."""
    flight = record(
        16.0, seed=2, changes=ALONE | {"target.speed": 0.0, "camera.gap_every": 0.0, "camera.false_boxes": 0.0}
    )
    steps, second = [], None
    for time, sensed in flight.steps:
        for index, message in enumerate(sensed):
            if isinstance(message, Detections) and message.boxes and message.time - flight.times[0] > 8:
                first = message.boxes[0]
                box = Box(first.u + 150, first.v, first.width, first.height, 0.99)
                sensed[index] = replace(message, boxes=(box, first))
                second = second or (message.time - flight.times[0] > 10 and PixelSelection(message.time, box.u, box.v))
        steps.append((time, sensed))
    return flight, steps, second


def test_the_operator_changes_the_target_by_pixel_and_back_by_map_point():
    flight, steps, by_pixel = two_cars()
    steps = list(steps)
    steps[106] = (steps[106][0], [by_pixel, *steps[106][1]])
    before = follow(flight, steps=steps[:100]).of(Target)[-1]
    steps[130] = (steps[130][0], [PointSelection(steps[130][0], *before.position[:2]), *steps[130][1]])
    run = follow(flight, steps=steps, hindsight=True)
    last = {row.identity: row for row in run.of(Target)}
    assert list(last) == [1, 2, 3]
    assert {row.state for row in last.values()} == {TrackState.TRACKING}
    assert math.dist(last[2].position[:2], before.position[:2]) > 12
    assert math.dist(last[3].position[:2], before.position[:2]) < 8
    assert np.linalg.norm(run.hindsight.solve().velocities, axis=1).max() < 8


def test_people_are_never_taken_for_the_target():
    flight, steps, _ = two_cars()

    def people(message):
        if isinstance(message, Detections):
            return replace(message, boxes=tuple(replace(box, label="Person") for box in message.boxes))
        return message

    assert not follow(flight, steps=[(time, list(map(people, sensed))) for time, sensed in steps]).of(Target)
