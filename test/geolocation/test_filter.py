import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_tracking.geolocation import state
from uav_tracking.geolocation.association import match
from uav_tracking.geolocation.driving import SIZE, Driving
from uav_tracking.geolocation.history import Viewpoint
from uav_tracking.geolocation.imm import Imm
from uav_tracking.geolocation.parameters import GeolocationParameters
from uav_tracking.geolocation.sight import Eye, calibrated, sight
from uav_tracking.geolocation.tracker import HELD_COST
from uav_tracking.geometry.frames import from_euler


def test_the_imm_agrees_with_filterpy():
    kalman = pytest.importorskip("filterpy.kalman", reason="FilterPy is the reference")
    random = np.random.default_rng(1)
    matrices = np.eye(4) + 0.1 * random.standard_normal((3, 4, 4))
    noises = np.eye(4) * np.array([0.01, 0.1, 1.0])[:, None, None]
    slopes, transitions = random.standard_normal((2, 4)), np.array([[8, 1, 1], [2, 7, 1], [1, 3, 6]]) / 10
    filters = [kalman.KalmanFilter(4, 2) for _ in matrices]
    for peer, matrix, noise in zip(filters, matrices, noises, strict=True):
        peer.x, peer.F, peer.Q, peer.H = np.zeros(4), matrix, noise, slopes
    peer, ours = (
        kalman.IMMEstimator(filters, [0.2, 0.3, 0.5], transitions),
        Imm(np.zeros(4), np.ones(4), np.array([0.2, 0.3, 0.5])),
    )
    for measurement in random.standard_normal((20, 2)):
        peer.predict()
        peer.update(measurement)
        ours.mix(transitions)
        ours.move(matrices, noises)
        ours.update(slopes, measurement - slopes @ ours.mean, np.ones(2))
    mean, covariance = ours.project(np.eye(4))
    assert ours.weights == pytest.approx(peer.mu, abs=1e-6)
    assert mean == pytest.approx(peer.x, abs=1e-6)
    assert covariance == pytest.approx(peer.P, abs=1e-6)


def test_a_state_that_forgoes_its_update_keeps_its_value_and_uncertainty():
    """Two states of variance 1, and their sum measured as 4 with variance 2: the full gain is a quarter for each."""
    imm = Imm(np.zeros(2), np.ones(2), np.ones(1))
    imm.update(np.ones((1, 2)), np.array([4.0]), np.array([2.0]), forgone=np.array([1.0, 0.0]))
    assert imm.mean == pytest.approx([0.0, 1.0])
    assert imm.covariances[0] == pytest.approx(np.array([[1.0, -0.25], [-0.25, 0.75]]))


@given(st.integers(0, 1000))
def test_covariances_stay_positive_definite(seed):
    random = np.random.default_rng(seed)
    driving = Driving(*state.drifts(GeolocationParameters()), modes=True)
    imm = Imm(np.zeros(SIZE), random.uniform(1e-4, 100, SIZE), driving.start)
    for step in random.choice([0.004, 0.033, 0.1, 0.5, 30.0], 12):
        velocity = random.uniform(-20, 20, 2) * random.integers(2)
        imm.mix(driving.transitions(step, np.hypot(*velocity)))
        imm.move(*driving.model(step, tuple(velocity), 0.01, (0.003, 1e-3)))
        imm.update(0.01 * random.standard_normal((2, SIZE)), 0.05 * random.standard_normal(2), np.full(2, 4e-6))
        np.linalg.cholesky(imm.covariances)
        assert imm.weights.sum() == pytest.approx(1) and imm.weights.min() > 0


def test_the_stopped_mode_keeps_up_with_a_vehicle_at_speed():
    driving = Driving(*state.drifts(GeolocationParameters()), modes=True)
    imm = Imm(10.0 * np.eye(SIZE)[state.V_EAST], np.ones(SIZE), driving.start)
    for tick in range(1, 300):
        imm.mix(driving.transitions(0.1, 10.0))
        imm.move(*driving.model(0.1, (10.0, 0.0), 0.01, (0.003, 1e-3)))
        imm.update(np.eye(2, SIZE, state.EAST), (tick, 0.0) - imm.mean[state.EAST : state.HEIGHT], np.ones(2))
    assert imm.states[:, state.EAST] == pytest.approx(299.0, abs=2.0)


@pytest.mark.parametrize("error", [index for index in range(state.ERRORS) if index != state.DELAY])
def test_each_errors_slope_matches_its_effect(error):
    view = Viewpoint(
        (5.0, -3.0, 80.0), (0.0, 0.0, 0.0), from_euler(0.4, -0.1, 2.0), from_euler(0.2, 0.6, 0.8), (0.0,) * 3, 0.0
    )
    point, nudge = np.array([[-20.0, 10.0, 2.0]]), 1e-6 * np.eye(state.ERRORS)[error]
    askew = np.r_[0.3, 0.7, 1.5, np.zeros(state.ERRORS - 3)]
    before, after = (sight(Eye.of(calibrated(view, errors, (0, 0, 0))), point) for errors in (askew, askew + nudge))
    assert (after.image - before.image)[0] / 1e-6 == pytest.approx(before.by_errors[0, :, error], abs=1e-4)


def test_boxes_that_all_shift_by_a_cars_spacing_keep_their_vehicles():
    """The nearest box to each prediction is its neighbour's; only the pattern as a whole says otherwise."""
    predicted = np.array([[0.0, 0.0], [0.03, 0.0], [0.06, 0.0], [0.03, 0.05]])
    covariance = np.kron(np.full((4, 4), 0.02**2) + np.eye(4) * 0.002**2, np.eye(2))
    pairs = match(predicted, covariance, predicted + np.array([0.028, 0.0]), {index: [0.0] * 4 for index in range(4)})
    assert sorted(pairs) == [(0, 0), (1, 1), (2, 2), (3, 3)]


def test_two_boxes_that_no_shared_error_explains_are_not_both_matched():
    predicted, allowed = np.array([[0.0, 0.0], [0.6, 0.0]]), {0: [0.0, 0.0], 1: [0.0, 0.0]}
    covariance = np.kron(np.full((2, 2), 0.05**2) + np.eye(2) * 0.005**2, np.eye(2))
    assert match(predicted, covariance, predicted + np.array([[0, 0.01], [0, 0.15]]), allowed) == [(0, 0)]
    assert sorted(match(predicted, covariance, predicted + np.array([[0, 0.14], [0, 0.15]]), allowed)) == [
        (0, 0),
        (1, 1),
    ]


@pytest.mark.parametrize(("cost", "owner"), [(0.0, 1), (HELD_COST, 0)])
def test_the_detectors_word_settles_a_box_between_the_target_and_a_car_beside_it(cost, owner):
    predicted, box = np.array([[0.0, 0.0], [0.01, 0.0]]), np.array([[0.008, 0.0]])
    assert match(predicted, np.eye(4) * 0.004**2, box, {0: [0.0], 1: [cost]}) == [(owner, 0)]
