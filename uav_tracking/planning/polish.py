"""Bettering a course by small changes, many at a time.

Between tall buildings a target shows only from narrow corridors, which the tree's five coarse moves often miss.
"""

import time
from collections.abc import Callable

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.planning.airframe import FixedWing, State
from uav_tracking.planning.search import STEP, Course

BROOD, PARENTS = 64, 4
STRETCHES, STRETCH_CHANCE, STRETCH_STEPS = 2, 0.6, 3.3
"""So many stretches of a course, each by this chance and of this mean length, get one new turn."""
OVERREACH = 1.5
"""New turns are drawn from beyond the fastest, so that the fastest comes often."""
WOBBLE = 0.4
"""The most that headings scatter besides, as a share of one step's fastest turn."""


def polished(
    course: Course,
    start: State,
    airframe: FixedWing,
    worths: Callable[[Array], Array],
    random: np.random.Generator,
    rounds: int,
    seconds: float = 0.0,
) -> Course:
    """The best course bred in `seconds`, or if that is zero, in `rounds`. `worths` scores (M, D) positions."""
    deadline, fastest = time.monotonic() + seconds, airframe.fastest_turn(STEP)
    parents = np.diff([start.heading, *(state.heading for state in course.states)])[None]
    while True:
        turns = np.concatenate([parents, fastest * _varied(parents / fastest, random)])
        paths, headings = airframe.fly(start, turns, STEP)
        scores = worths(paths)
        best = (-scores).argsort(kind="stable")[:PARENTS]
        parents, rounds = turns[best], rounds - 1
        if time.monotonic() >= deadline if seconds else rounds <= 0:
            return Course(scores.item(best[0]), list(map(State, paths[best[0]].tolist(), headings[best[0]].tolist())))


def _varied(parents: Array, random: np.random.Generator) -> Array:
    """(BROOD, D) turns from (P, D), as shares of the fastest. Early steps change most often: they will be flown."""
    turns, steps, each = parents[random.integers(len(parents), size=BROOD)], np.arange(parents.shape[1]), (BROOD, 1)
    for _ in range(STRETCHES):
        first = (len(steps) * random.random(each) ** 1.5).astype(np.intp)
        length = random.geometric(1 / STRETCH_STEPS, each) * (random.random(each) < STRETCH_CHANCE)
        turns = np.where(
            (first <= steps) & (steps < first + length), random.uniform(-OVERREACH, OVERREACH, each), turns
        )
    wobble = random.normal(0.0, WOBBLE, turns.shape) * random.random(each)
    return (turns + np.diff(wobble, prepend=0.0)).clip(-1.0, 1.0)
