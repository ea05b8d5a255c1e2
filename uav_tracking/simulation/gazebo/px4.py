"""Where PX4's simulation build is, and how it is told to fly the plane in our world."""

from pathlib import Path
from typing import NamedTuple

from uav_tracking.errors import UserError
from uav_tracking.simulation.gazebo.world import PLANE, PX4_AIRFRAME, WORLD

PACKAGED = Path("/opt/px4-gazebo")
LAYOUTS = {"build/px4_sitl_default/bin/px4": "Tools/simulation/gz/models", "bin/px4-gazebo": "share/gz/models"}
"""The program and the models: in a checkout, and in PX4's package."""
PX4_ENVIRONMENT = {
    "PX4_SYS_AUTOSTART": "4003",
    "PX4_GZ_STANDALONE": "1",
    "PX4_GZ_WORLD": WORLD,
    "PX4_GZ_MODEL_NAME": PLANE,
    "PX4_PARAM_MNT_MODE_IN": "4",  # The gimbal takes and gives MAVLink's gimbal protocol.
    "PX4_PARAM_MNT_MODE_OUT": "2",
    "PX4_PARAM_COM_OBL_RC_ACT": "5",  # Hold, when setpoints stop.
    "PX4_PARAM_GF_ACTION": "3",  # Return, from beyond the far corner of the town's fence.
    "PX4_PARAM_GF_MAX_HOR_DIST": "3400",
}


class Px4Build(NamedTuple):
    program: Path
    models: Path


def find_px4(folder: Path) -> Px4Build:
    for program, models in LAYOUTS.items():
        if (folder / program).is_file():
            if not (folder / models / PX4_AIRFRAME).is_dir():
                raise UserError(
                    f"PX4's {PX4_AIRFRAME} is missing from {folder / models}: run `git submodule update --init "
                    "Tools/simulation/gz` in a checkout, or install the package again"
                )
            return Px4Build((folder / program).absolute(), (folder / models).absolute())
    raise UserError(
        f"PX4 is missing from {folder}: give px4_dir:=DIR, a PX4-Autopilot checkout in which `make px4_sitl` has run, "
        "or install PX4's px4-gazebo package"
    )
