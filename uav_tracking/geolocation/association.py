"""Which box is which vehicle. The boxes of one picture share most of their error, so one match sharpens the others."""

import math

import numpy as np

from uav_tracking.geometry.frames import Array

GATE, FURTHER_PAIR = 20.0, 5.0
"""Squared standard deviations: for one pair, and more for each other that is tested with it."""
STRANGER = 10.0
"""Twice the negative log density, in the image plane, of a box that is none of the known vehicles."""
ANCHORS = 4

Offer = tuple[float, int, int]
"""A cost, a vehicle and a box."""
Pairs = list[tuple[int, int]]
Allowed = dict[int, list[float]]
"""For each vehicle that may have a box, what each box costs besides its distance; infinity rules it out."""


def match(predicted: Array, covariance: Array, boxes: Array, allowed: Allowed) -> Pairs:
    """(vehicle, box) pairs.

    `predicted` is (K, 2) with its (2K, 2K) joint `covariance`, a box's own noise included; `boxes` is (M, 2).
    """
    offered = _offers(predicted, covariance, boxes, allowed)
    vehicles, taken = [offer[1] for offer in offered], [offer[2] for offer in offered]
    sure = [offer for offer in offered if vehicles.count(offer[1]) == taken.count(offer[2]) == 1]
    if len(sure) > 1 and not _agree(sure, predicted, covariance, boxes):
        sure = []
    if len(sure) == len(offered):
        return [offer[1:] for offer in sure]
    anchors = [sure] if sure else [[offer] for offer in offered[:ANCHORS]]
    return min(_completed(anchor, predicted, covariance, boxes, allowed) for anchor in anchors)[1]


def _offers(predicted: Array, covariance: Array, boxes: Array, allowed: Allowed) -> list[Offer]:
    """Each pair inside the gate, cheapest first."""
    variances, covariances = covariance.diagonal().tolist(), covariance.diagonal(1).tolist()
    places, points = predicted.tolist(), boxes.tolist()
    offers = []
    for vehicle, costs in allowed.items():
        x, y = places[vehicle]
        xx, xy, yy = variances[2 * vehicle], covariances[2 * vehicle], variances[2 * vehicle + 1]
        determinant = xx * yy - xy * xy
        if determinant <= 0:
            continue
        for box, (u, v) in enumerate(points):
            distance = (yy * (u - x) ** 2 - 2 * xy * (u - x) * (v - y) + xx * (v - y) ** 2) / determinant
            if distance < GATE and costs[box] < math.inf:
                offers.append((distance + costs[box] + math.log(determinant * math.tau**2) - STRANGER, vehicle, box))
    return sorted(offers)


def _agree(offers: list[Offer], predicted: Array, covariance: Array, boxes: Array) -> bool:
    """Whether one shared error explains them all. Each may be inside its own wide gate, but on opposite sides."""
    rows, misses = _misses(offers, predicted, boxes)
    distance = misses @ np.linalg.solve(covariance.take(rows, axis=0).take(rows, axis=1), misses)
    return bool(distance < GATE + FURTHER_PAIR * (len(offers) - 1))


def _misses(offers: list[Offer], predicted: Array, boxes: Array) -> tuple[list[int], Array]:
    """The pairs' rows of the covariance, and the (2N,) offsets of their boxes."""
    rows = [2 * vehicle + axis for _, vehicle, _ in offers for axis in (0, 1)]
    return rows, boxes.take([box for _, _, box in offers], axis=0).ravel() - predicted.take(rows)


def _completed(
    anchor: list[Offer], predicted: Array, covariance: Array, boxes: Array, allowed: Allowed
) -> tuple[float, Pairs]:
    """The cost and pairs that follow from taking `anchor` as true."""
    costs, vehicles, taken = map(list, zip(*anchor, strict=True))
    rows, misses = _misses(anchor, predicted, boxes)
    cross = covariance[rows]
    gain = np.linalg.solve(cross[:, rows], cross).T
    moved = predicted + (gain @ misses).reshape(-1, 2)
    for cost, vehicle, box in _offers(moved, covariance - gain @ cross, boxes, allowed):
        if vehicle not in vehicles and box not in taken:
            costs.append(cost)
            vehicles.append(vehicle)
            taken.append(box)
    return sum(costs), list(zip(vehicles, taken, strict=True))
