"""The predictors: one filter, with different parts switched on."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from uav_tracking.parameters import Method
from uav_tracking.prediction.parameters import PredictionParameters


@dataclass(frozen=True)
class Model:
    """With nothing changed, MCSI with α estimated. The switches are explained in `PredictionParameters`."""

    goals: Literal["learnt", "prior", "memoryless", "none"] = "learnt"
    estimates_alpha: bool = True
    doubts_glimpses: bool = False
    """A moment's sighting after a long loss may have been another vehicle."""
    habits: bool = False
    empty_looks: bool = False
    candidates: bool = False
    silent_sensors: bool = False
    occlusion: bool = False
    stops: bool = False
    own_speed: bool = False
    open_goals: bool = False
    off_road: bool = False


BASELINES = {
    "mcsi": Model(),
    "mcsi_fixed": Model(estimates_alpha=False),
    "mcs": Model("prior", estimates_alpha=False),
    "mst": Model("memoryless", estimates_alpha=False),
    "mcsrm": Model("none", estimates_alpha=False),
}


def model_of(parameters: PredictionParameters, method: Method) -> Model:
    name = parameters.predictor
    if name == "auto":
        name = "mcsi" if method == "paper" else "default"
    if name != "default":
        return BASELINES[name]
    switches = {field.name for field in fields(Model)} & {field.name for field in fields(parameters)}
    return replace(Model(doubts_glimpses=True), **{switch: getattr(parameters, switch) for switch in switches})
