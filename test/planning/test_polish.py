from itertools import accumulate

import numpy as np
import pytest

from uav_tracking.planning.airframe import FixedWing, State
from uav_tracking.planning.polish import polished
from uav_tracking.planning.search import DEPTH, STEP, Course

AIRFRAME = FixedWing(18.0, 57.0, 3 + 1j)
START = State(5 - 2j, 0.4)


def flown(turns):
    return list(accumulate(turns, lambda state, turn: AIRFRAME.step(state, turn, STEP), initial=START))[1:]


def nearness_to(turns):
    wanted = np.array([state.position for state in flown(turns)])
    return lambda paths: -np.abs(paths - wanted).mean(axis=1)


def test_it_finds_a_corridor_between_the_trees_moves_and_can_be_flown():
    worths, straight = nearness_to([0.2] * 4 + [-0.1] * 8), flown([0.0] * DEPTH)
    course = polished(Course(-np.inf, straight), START, AIRFRAME, worths, np.random.default_rng(0), rounds=20)
    assert course.worth > -8 > -80 > worths(np.array([[state.position for state in straight]]))
    turns = np.diff([state.heading for state in (START, *course.states)])
    assert np.array(course.states) == pytest.approx(np.array(flown(turns)))


@pytest.mark.parametrize("budget", [(0, 0.0), (3, 0.0), (0, 1e-9)])
def test_the_best_course_is_kept_whatever_the_budget(budget):
    turns = np.linspace(-0.6, 0.6, DEPTH)
    best = Course(0.0, flown(turns))
    course = polished(best, START, AIRFRAME, nearness_to(turns), np.random.default_rng(0), *budget)
    assert np.array(course.states) == pytest.approx(np.array(best.states))
