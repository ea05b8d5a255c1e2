import numpy as np
import pytest
from support.geolocating import ALONE, follow, record

from uav_tracking.geolocation.restraint import SLIGHT, SURE, Restraint
from uav_tracking.messages.tracking import Estimate, Fix, TrackState

ZERO = (0.0, 0.0, 0.0)
DOUBT = 10.0


def estimate(east, sigma=SURE + DOUBT, state=TrackState.TRACKING, identity=1):
    return Estimate(5.0, state, identity, np.array([east, 0.0, 1.0]), np.zeros(2), np.eye(4) * sigma**2)


def restraint_after(seen):
    restraint = Restraint()
    restraint.add(seen, ZERO, lambda: Fix(5.0, np.zeros(3), np.eye(2)))
    return restraint


@pytest.mark.parametrize(("size", "made"), [(0.0, 0.0), (0.9, 0.0), (1.5, 0.5), (2.1, 1.0)])
def test_a_correction_is_made_as_far_as_it_stands_out_and_the_rest_is_doubt(size, made):
    given = estimate(east := size * SLIGHT * DOUBT)
    said = restraint_after(given).applied(given, ZERO)
    assert said.position == pytest.approx([made * east, 0.0, 1.0], abs=1e-6)
    assert said.covariance[0, 0] == pytest.approx(given.covariance[0, 0] + ((1 - made) * east) ** 2)


def test_a_sure_filter_makes_the_smallest_correction():
    given = estimate(0.2, sigma=0.9 * SURE)
    assert restraint_after(given).applied(given, ZERO) is given


@pytest.mark.parametrize(
    ("given", "offset"),
    [(estimate(1.0, state=TrackState.SEARCHING), ZERO), (estimate(1.0, identity=2), ZERO), (estimate(1.0), (4, 0, 0))],
)
def test_a_guess_another_target_or_another_frame_owes_nothing_to_the_old_fixes(given, offset):
    assert restraint_after(estimate(1.0)).applied(given, offset) is given


@pytest.mark.parametrize(("seed", "changes"), [(60031, {}), (61056, {"biases": 0.0, "camera.delay": 0.0})])
def test_a_straight_pass_is_no_worse_than_by_the_papers_method(seed, changes):
    """On these two, the true delay and height of the box add 3 m to the errors that a pass cannot show."""
    frame = ("body", "heading", "north")[seed % 3]
    flight = record(25.0, seed, ALONE | changes | {"pilot": "straight", "gimbal.frame": frame})
    assert follow(flight).misses(3.0).mean() < follow(flight, {"method": "paper"}).misses(3.0).mean() + 0.5
