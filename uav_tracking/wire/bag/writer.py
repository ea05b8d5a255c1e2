"""Recording our messages as a rosbag2 folder."""

from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from uav_tracking.messages.autopilot import GimbalCommand
from uav_tracking.messages.sensors import GimbalFrame
from uav_tracking.wire import topics
from uav_tracking.wire.bag.storage import SIMULATED
from uav_tracking.wire.bag.types import known_types, make
from uav_tracking.wire.gimbal_commands import JOINT_COMMAND, MANAGER_COMMAND


class BagWriter:
    """A context manager. `path` must not exist. If `compressed`, pictures are stored as JPEG."""

    def __init__(self, path: Path, simulated: str = "", compressed: bool = True) -> None:
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._compressed = compressed
        if compressed:
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        if simulated:
            self._writer.set_custom_data(SIMULATED, simulated)
        self._connections: dict[str, Connection] = {}

    def __enter__(self) -> "BagWriter":
        self._writer.open()
        return self

    def __exit__(self, *error: Any) -> None:
        self._writer.__exit__(*error)

    def add(self, arrival: float, message: object) -> None:
        """Records one of our messages on its usual topic. Those that `wire` has no topic for are left out."""
        topic = topics.topic_of(message)
        if topic is topics.IMAGE and self._compressed:
            topic = topics.COMPRESSED_IMAGE
        elif isinstance(message, GimbalCommand):
            topic = JOINT_COMMAND if message.frame is GimbalFrame.BODY else MANAGER_COMMAND
        if topic is None:
            return
        store = known_types()
        if topic.name not in self._connections:
            connection = self._writer.add_connection(f"/{topic.name}", topic.type_name, typestore=store)
            self._connections[topic.name] = connection
        data = store.serialize_cdr(topics.write(make, topic, message, arrival), topic.type_name)
        self._writer.write(self._connections[topic.name], round(arrival * 1e9), data)
