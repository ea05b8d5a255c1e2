"""The default search: Monte Carlo tree search over moves that the aircraft can fly, each with its looks.

A move earns the weight of the samples that its looks find. When searching, that weight is then taken off, so a sample
is found once, and afterwards earns less for staying in sight. When keeping a target in sight, the reward is the time in
view. An iteration expands every move of one leaf and scores a rollout for each in one batch, which is cheap in NumPy.
"""

import cmath
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.planning.airframe import State
from uav_tracking.planning.samples import Samples

STEP = 2.0
DEPTH = 12
DISCOUNT = 0.9
EXPLORATION = 0.15


def pull(distances: Array) -> Array:
    """The trace of sight that every sample has, more when nearer. It draws the aircraft to what is out of reach."""
    return 12.0 / (400.0 + distances)


class Airframe(Protocol):
    @property
    def airspeed(self) -> float: ...

    def moves(self, state: State, duration: float) -> list[State]: ...

    def towards(self, state: State, point: complex, duration: float) -> State: ...

    def like(self, state: State, wanted: State, duration: float) -> State:
        """The move that repeats one which ended in `wanted`."""


class Look(NamedTuple):
    found: Array
    """(M, N) the chance that each move's looks find each sample."""
    pans: Array
    """(M,) the bearing of the last look, as a unit complex number."""
    aims: Array
    """(M, L) the points looked at."""


class View(Protocol):
    samples: Samples
    aside: float
    """How far from a sample a rollout may aim and still expect to see it."""
    duty: float
    """In a rollout, where no looks are chosen: the chance of finding, in one step, a sample that is in sight."""
    keeping: float
    """What a sample that has been found earns for each further step in sight."""

    def sight(self, eyes: Array, first: int) -> Array: ...

    def look(self, eyes: Array, headings: Array, step: int, sight: Array, unseen: Array, pan: complex) -> Look: ...


class Course(NamedTuple):
    worth: float
    states: list[State]
    """At the end of each step."""


@dataclass(slots=True)
class _Node:
    state: State
    rollout: list[State]
    """One way on from here to the horizon."""
    unseen: Array
    pan: complex
    earned: float
    worth: float = -math.inf
    """The best child's; at a leaf, the rollout's."""
    exhausted: bool = False
    visits: int = 1
    children: list["_Node"] = field(default_factory=list)


@dataclass
class Search:
    airframe: Airframe
    view: View
    random: np.random.Generator
    count_once: bool = True
    choose_looks: bool = True
    """False while the camera stays on a target that is seen."""
    trespass: Callable[[Array], Array] | None = None
    """The penalty for being at each of some points."""
    routes: Array | None = None
    """(D, N) what rollouts aim at, where the samples themselves are out of bounds."""

    def __post_init__(self) -> None:
        self._points = self.view.samples.points if self.routes is None else self.routes
        self._discounts = DISCOUNT ** np.arange(len(self._points))

    def run(
        self, start: State, pan: complex, iterations: int, seconds: float = 0.0, earlier: Sequence[State] = ()
    ) -> Course:
        """The best course found in `seconds`, or if that is zero, in `iterations`. There is one after the first.

        One rollout follows `earlier`, where the last search meant to be at each step, so that work adds up.
        """
        deadline, weights = time.monotonic() + seconds, self.view.samples.weights
        root = _Node(start, self._roll_out(start, 0, weights.cumsum(), earlier), weights, pan, 0.0)
        while not root.exhausted:
            line = [root]
            while line[-1].children:
                line.append(self._select(line[-1], abs(root.worth)))
            self._expand(line[-1])
            for node in reversed(line):
                node.visits += 1
                node.worth = max(child.worth for child in node.children)
                node.exhausted = all(child.exhausted for child in node.children)
            if time.monotonic() >= deadline if seconds else root.visits > iterations:
                break
        node, states = root, []
        while node.children:
            node = max(node.children, key=lambda child: child.worth)
            states.append(node.state)
        return Course(root.worth, states + node.rollout)

    @property
    def perfect(self) -> float:
        """The worth of having every sample in sight at every step."""
        return float(self._discounts.sum())

    def worths(self, paths: Array) -> Array:
        """Of (M, D) positions, as rollouts would score them."""
        return self._score(paths, self.view.sight(paths, 0), 0, self.view.samples.weights[None])

    def aims(self, states: Sequence[State], pan: complex) -> Array:
        """(K, L) the looks that go with the first K moves of a course."""
        eyes, headings = (np.array(values) for values in zip(*states, strict=True))
        sight, unseen, aims = np.maximum(self.view.sight(eyes[None], 0)[0], 0), self.view.samples.weights, []
        for step in range(len(states)):
            look = self.view.look(eyes[step, None], headings[step, None], step, sight[step, None], unseen, pan)
            unseen, pan = unseen * (1 - look.found[0] * self.count_once), look.pans[0]
            aims.append(look.aims[0])
        return np.array(aims)

    @staticmethod
    def _select(node: _Node, scale: float) -> _Node:
        """UCT on the best return, not the mean: nothing below a node is left to chance."""
        urge = EXPLORATION * scale * math.sqrt(math.log(node.visits))
        return max(
            (child for child in node.children if not child.exhausted),
            key=lambda child: child.worth + urge / math.sqrt(child.visits),
        )

    def _expand(self, node: _Node) -> None:
        """The node's own rollout goes on as one more child, so that a good one is never lost."""
        step, shares = len(self._points) - len(node.rollout), node.unseen.cumsum()
        rollouts = [[move, *self._roll_out(move, step + 1, shares)] for move in self.airframe.moves(node.state, STEP)]
        rollouts.insert(0, node.rollout)
        moves = [states[0] for states in rollouts]
        paths = np.array([[state.position for state in states] for states in rollouts])
        sight = self.view.sight(paths, step)

        found, pans = sight[:, 0], np.full(len(moves), node.pan)
        if self.choose_looks:
            headings = np.array([move.heading for move in moves])
            found, pans, _ = self.view.look(paths[:, 0], headings, step, np.maximum(found, 0), node.unseen, node.pan)
        kept = self.view.keeping * (sight[:, 0] @ (self.view.samples.weights - node.unseen))
        earned = node.earned + self._discounts[step] * (found @ node.unseen + kept)
        if self.trespass:
            earned -= self.trespass(paths[:, 0])
        unseen = node.unseen * (1 - found * self.count_once)
        worths = (earned + self._score(paths, sight, step, unseen, skip=1)).tolist()

        node.children = [
            _Node(move, rest, unseen[index], pans[index], earned[index], worths[index], exhausted=not rest)
            for index, (move, *rest) in enumerate(rollouts)
        ]

    def _roll_out(self, state: State, step: int, shares: Array, earlier: Sequence[State] = ()) -> list[State]:
        """From `step` on, heads off a sample drawn by weight, passing to one side of it; then another."""
        states, last = [], len(self._points) - 1
        stride, route = self.airframe.airspeed * STEP, None
        for now in range(step, last + 1):
            if now < len(earlier):
                state = self.airframe.like(state, earlier[now], STEP)
            else:
                if route is None:
                    draw, distance, bearing = self.random.random(3).tolist()
                    aside = cmath.rect(self.view.aside * math.sqrt(distance), math.tau * bearing)
                    route = (self._points[:, shares.searchsorted(draw * shares[-1])] + aside).tolist()
                strides = int(abs(route[now] - state.position) / stride)
                aim = route[min(now + strides, last)]
                if not strides and self.count_once:
                    route = None
                state = self.airframe.towards(state, aim, STEP)
            states.append(state)
        return states

    def _score(self, paths: Array, sight: Array, first: int, unseen: Array, skip: int = 0) -> Array:
        """(M,) what (M, K) paths from step `first` on earn from (M, N) weights, past their first `skip` steps."""
        view, discounts, sight = self.view, self._discounts[first + skip :], sight[:, skip:]
        if self.choose_looks:
            new = np.maximum(sight, 0)
            if self.count_once:
                new[:, 1:] *= np.cumprod(1 - view.duty * new[:, :-1], axis=1)
            every, unfound = (discounts @ sight) @ view.samples.weights, ((discounts @ new) * unseen).sum(axis=1)
            worths = view.duty * unfound + view.keeping * (every - unfound)
        else:
            worths = ((discounts @ sight) * unseen).sum(axis=1)
        return worths - self.trespass(paths[:, skip:]).sum(axis=1) if self.trespass else worths
