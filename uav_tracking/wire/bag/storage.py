"""What the three kinds of bag file have in common.

rosbags' own readers refuse a file that was cut off, sort two passes of a clock into one, and can silently yield nothing
when the metadata disagrees with the file. So each kind is indexed here from the file alone.
"""

from dataclasses import dataclass
from typing import Protocol

from uav_tracking.geometry.frames import Array

MAX_RECORD = 2**30
"""Bytes. A record that claims more is damage."""
CACHED_CHUNKS = 12
SIMULATED = "uav_tracking_simulated"
"""The key, in a bag's custom data, of a sentence on what was simulated."""


class Damage(Exception):
    """Part of a file cannot be read."""


@dataclass(frozen=True)
class Channel:
    topic: str
    type_name: str
    definition: str = ""
    """The type in `.msg` form, where the bag has it so."""
    encoding: str = "cdr"


class Storage(Protocol):
    channels: dict[int, Channel]
    index: Array
    """(N, 4) integers in the order of writing: channel, arrival in nanoseconds, and the two arguments of `read`."""
    lost: int | None
    """Bytes at the end that cannot be read; None for a whole file."""

    def read(self, chunk: int, offset: int) -> bytes:
        """One serialised message. Raises `Damage`."""

    def close(self) -> None: ...
