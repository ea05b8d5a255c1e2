"""Where the target is going, and how strictly it keeps to the shortest way there.

The paper's equation 5 is lost. Its reconstruction, with D the cost of the shortest path, is

    P(v′ | v, g) ∝ exp(−α [c(v, v′) + D(v′, g) − D(v, g)])
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.prediction.model import Model
from uav_tracking.prediction.turns import Habits, turns_of
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.mission import Mission

NO_GOAL = -1
ALPHA_FACTORS = 2.0 ** np.arange(-4, 5)
"""The values of α that are weighed, as multiples of the first guess."""
HABIT_STRENGTHS = np.array([0.3, 0.6, 1.0, 1.3])
HABIT_PRIOR = np.array([0.1, 0.2, 0.5, 0.2])
HABIT_WITH_A_GOAL = 0.3
UNLISTED = 0.1
"""The prior chance that the goal is not on the list."""
CHANGE_OF_MIND = 0.02
"""The chance of a new goal at each junction."""
LONGEST_ODDS = 5.0
TURNING_BACK = 3.0
"""Logarithms of the odds against any turn, however bad, and besides against going back the way it came."""
NEVER = 1e9


@lru_cache(maxsize=4)
def goal_costs(roads: RoadMap, mission: Mission) -> Array:
    """(G, V) metres from each node to each goal; infinite where no road leads there."""
    costs = [roads.costs_to(goal.nodes(roads)) for goal in mission.goals]
    return np.array(costs).reshape(-1, len(roads.nodes))


def detours(roads: RoadMap, mission: Mission) -> Array:
    """(G, E) metres that each edge adds to the way to each goal: the bracket of equation 5."""
    return _detours(roads, mission)[:-1]


@lru_cache(maxsize=4)
def _detours(roads: RoadMap, mission: Mission) -> Array:
    """With a last row of zeros, which `NO_GOAL` indexes."""
    table = np.zeros((len(mission.goals) + 1, len(roads.tails)), np.float32)
    for row, costs in zip(table, goal_costs(roads, mission), strict=False):
        row[:] = roads.lengths + costs[roads.heads] - np.minimum(costs[roads.tails], NEVER)
    return table


class Intent:
    """The posterior over H hypotheses, each a goal with a value of α, or no goal with a strength of habit.

    The last ones, one for each goal, have no prior: a sample takes one on when it drives on from that goal.
    """

    def __init__(self, roads: RoadMap, mission: Mission, model: Model, alpha: float) -> None:
        self._roads, self._model, self._turns = roads, model, turns_of(roads)
        self._detours = _detours(roads, mission)
        self._costs = goal_costs(roads, mission)
        self._first_guess = alpha
        self.habits = Habits(roads) if model.habits else None

        factors = ALPHA_FACTORS if model.estimates_alpha else np.ones(1)
        listed = 0 if model.goals == "none" else len(mission.goals)
        prior = np.tile(np.exp(-0.5 * (np.log(factors) / 1.5) ** 2), listed)
        rest = (UNLISTED if model.open_goals else 0.0) if listed else 1.0
        self.goals = np.r_[np.repeat(np.arange(listed), len(factors)), np.full(len(HABIT_PRIOR) + listed, NO_GOAL)]
        """(H,)"""
        self.prior = np.r_[prior * (1 - rest) / max(prior.sum(), 1e-9), HABIT_PRIOR * rest, np.zeros(listed)]
        self._first_past = len(self.goals) - listed
        self._alphas = np.r_[np.tile(alpha * factors, listed), np.zeros(len(HABIT_PRIOR) + listed)]
        self._strengths = np.r_[np.full(len(prior), HABIT_WITH_A_GOAL), HABIT_STRENGTHS, np.ones(listed)]
        # Equation 5 itself discourages turning back; without a goal nothing else would.
        self._reluctance = np.where(self.goals == NO_GOAL, 1.5 * TURNING_BACK, TURNING_BACK * model.habits)
        self._posterior = self.prior
        self._edge = -1

    def odds(self, edges: Array, hypotheses: Array) -> Array:
        """(N, D) in proportion to the chance of each edge that leads on from (N,) `edges`."""

        def of(table: Array) -> Array:
            """(D, N), since NumPy is slow along a short last axis."""
            return table.take(edges, axis=0).T.copy()

        exists = of(self._turns.exists)
        logs = np.where(exists, 0.0, -NEVER * NEVER)
        if len(self._costs):
            logs += self._log_odds(of(self._turns.onward), hypotheses)
        if self.habits:
            logs += self._strengths[hypotheses] * of(self.habits.appeal)
        logs -= logs.max(axis=0)
        if self._model.open_goals:
            np.maximum(logs, -LONGEST_ODDS, out=logs)
        return (np.exp(logs - self._reluctance[hypotheses] * of(self._turns.back)) * exists).T

    def chances(self, edge: int, after: int = -1) -> Array:
        """(H,) the chance of choosing `edge` at its tail, having come by the edge `after` if that is known."""
        roads, everyone = self._roads, np.arange(len(self.goals))
        choices = roads.leaving(roads.tails[edge])
        if after >= 0 and roads.heads[after] == roads.tails[edge]:
            odds = self.odds(np.full(len(everyone), after), everyone)
        else:
            logs = self._log_odds(np.array(choices)[:, None], everyone).T
            odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        chances = odds[:, edge - choices.start] / odds.sum(axis=1)
        # It does not drive to where its goal cannot be reached, nor on from its goal.
        refuted = np.isinf(self._detours[self.goals, edge])
        refuted |= self.arrived(everyone, roads.tails[edge]) & ~self.arrived(everyone, roads.heads[edge])
        return np.maximum(np.where(refuted, 1e-3 * chances, chances), 1e-12)

    def fitness(self, edges: Array, hypotheses: Array) -> Array:
        """(N,) from near zero to one: how well being on each edge agrees with each hypothesis."""
        return np.exp(np.maximum(self._log_odds(edges, hypotheses), -LONGEST_ODDS))

    def arrived(self, hypotheses: Array, nodes: Array | int) -> Array:
        goals = self.goals[hypotheses]
        return (goals >= 0) & (self._costs[goals, nodes] == 0) if len(self._costs) else goals >= 0

    def past(self, hypotheses: Array) -> Array:
        """What these become once their goals are reached."""
        return self._first_past + self.goals[hypotheses]

    def observe(self, edges: Sequence[int]) -> None:
        """Takes the edges that the target entered, in order."""
        if edges:
            self._posterior, self._edge = self.posterior(edges), edges[-1]
            if self.habits:
                self.habits.remember(edges)

    def posterior(self, edges: Sequence[int] = ()) -> Array:
        """(H,) if the target went on by `edges`: line 6 of the paper's Table 1, once for each."""
        posterior = self._posterior
        if self._model.goals == "learnt":
            for after, edge in zip((self._edge, *edges), edges, strict=False):
                if self._model.open_goals:
                    posterior = posterior + CHANGE_OF_MIND * (self.prior - posterior)
                posterior = posterior * self.chances(edge, after)
                posterior /= posterior.sum()
        return posterior

    def summary(self, shares: Array) -> tuple[Array, float]:
        """The (G,) probabilities of the goals, and the geometric mean of α, under (H,) `shares`."""
        listed = self.goals >= 0
        goals = np.bincount(self.goals[listed], shares[listed], len(self._costs)).astype(float)
        on_the_way, past = goals.sum(), shares[self._first_past :]
        goals[: len(past)] += past
        if on_the_way < 1e-9:
            return goals, self._first_guess
        return goals, float(np.exp(np.log(self._alphas[listed]) @ shares[listed] / on_the_way))

    def _log_odds(self, onward: Array, hypotheses: Array) -> Array:
        """(..., N) edges and (N,) hypotheses."""
        return -self._alphas[hypotheses] * np.minimum(self._detours[self.goals[hypotheses], onward], NEVER)
