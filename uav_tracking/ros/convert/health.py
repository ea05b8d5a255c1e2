"""Health as ROS diagnostics."""

from typing import Any

from uav_tracking.ros.convert.tracking import write_table
from uav_tracking.stage import Health
from uav_tracking.wire.basics import Make

OK, WARN = b"\0", b"\1"
NAME, DROPPED = "uav_tracking: ", "dropped: "


def read_healths(message: Any, time: float) -> dict[str, Health]:
    """By source, of this package's nodes. All the warnings of one come as one text."""
    return {
        status.name.removeprefix(NAME): Health(
            warnings=() if status.level == OK else (status.message,),
            dropped={it.key.removeprefix(DROPPED): int(it.value) for it in status.values if it.key.startswith(DROPPED)},
            values={it.key: it.value for it in status.values if not it.key.startswith(DROPPED)},
        )
        for status in message.status
        if status.name.startswith(NAME)
    }


def write_health(make: Make, node: str, source: str, health: Health) -> Any:
    values = {key: f"{value:.6g}" if isinstance(value, float) else value for key, value in health.values.items()}
    return write_table(
        make,
        NAME + source,
        values | {DROPPED + reason: count for reason, count in health.dropped.items()},
        level=WARN if health.warnings else OK,
        message=" ".join(health.warnings) or "OK",
        hardware_id=node,
    )
