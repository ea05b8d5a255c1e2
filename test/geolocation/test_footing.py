"""A vehicle on a terrain model whose slope changes under it."""

import math

import numpy as np
import pytest
from support.geolocating import follow, model_of, record

from uav_tracking.geolocation import footing
from uav_tracking.geolocation.imm import Imm


def test_a_change_of_slope_leaves_the_uncertainty_in_space_as_it_was():
    random = np.random.default_rng(0)
    imm, root = Imm(np.zeros(4), np.ones(4), np.ones(1)), random.standard_normal((4, 4))
    imm.covariances[0] = root @ root.T
    slopes = np.array([[0.3, -0.1], [-0.2, 0.4]])
    in_space = np.tile(np.eye(4), (2, 1, 1))
    in_space[:, 3, 1:3] = slopes
    before = imm.project(in_space[0])[1]
    footing.tilt(imm, 1, slopes[1] - slopes[0])
    assert imm.project(in_space[1])[1] == pytest.approx(before)


@pytest.mark.parametrize(("slope", "used"), [(0.8, 0.8), (-0.2, -0.2), (-0.5, -0.35), (-0.9, -0.35)])
def test_only_a_slope_that_falls_away_along_the_ray_is_lessened(slope, used):
    assert footing.ungrazed(np.array([slope, 0.0]), np.array([2.0, 0.0, -1.0])) == pytest.approx([used, 0.0])


def test_steep_hills_do_not_pass_for_a_measured_range():
    hills = model_of(lambda east, south: 12 * np.sin(math.tau * east / 230) + 12 * np.sin(math.tau * south / 170))
    traffic = {"parked": 12.0, "oncoming": 4.0}
    runs = [follow(record(60.0, seed, traffic, terrain=hills), terrain=hills) for seed in (1, 2, 3)]
    assert np.mean([run.misses(after=20).mean() for run in runs]) < 3.0
    assert np.mean(np.concatenate([run.surprises() for run in runs]) ** 2 < 5.99) > 0.7
