"""A ROS 1 bag, format 2.0."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from uav_tracking.wire.bag.compression import unpacked
from uav_tracking.wire.bag.storage import CACHED_CHUNKS, MAX_RECORD, Channel, Damage

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
UNREADABLE = (Damage, struct.error, KeyError, ValueError)


class Ros1:
    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self._chunk = lru_cache(CACHED_CHUNKS)(self._unpack)
        self.channels: dict[int, Channel] = {}
        rows: list[tuple[int, int, int, int]] = []
        size, position, whole = path.stat().st_size, len(MAGIC), False
        with suppress(*UNREADABLE):
            while position < size:
                self._file.seek(position)
                fields, length = _head(self._file)
                end = self._file.tell() + length
                whole = fields["op"] == CHUNK_INFO
                if fields["op"] == CHUNK:
                    rows.extend(self._scan(position))
                if end > size or (fields["op"] == CHUNK and not length):
                    break
                position = end
        self.lost = None if whole else size - position
        self.index = np.array(rows, np.int64).reshape(-1, 4)

    def read(self, chunk: int, offset: int) -> bytes:
        data = self._chunk(chunk)
        return data[offset + 4 : offset + 4 + struct.unpack_from("<I", data, offset)[0]]

    def close(self) -> None:
        self._file.close()

    def _scan(self, chunk: int) -> Iterator[tuple[int, int, int, int]]:
        with suppress(*UNREADABLE):
            stream = io.BytesIO(self._unpack(chunk))
            while True:
                fields, length = _head(stream)
                offset, body = stream.tell() - 4, stream.read(length)
                if len(body) < length:
                    return
                (key,) = struct.unpack("<I", fields["conn"])
                if fields["op"] == MESSAGE:
                    whole, nanoseconds = struct.unpack("<II", fields["time"])
                    yield key, whole * 10**9 + nanoseconds, chunk, offset
                elif fields["op"] == CONNECTION:
                    text = {name: value.decode(errors="replace") for name, value in _fields(body).items()}
                    self.channels[key] = Channel(
                        fields["topic"].decode(), text["type"], text["message_definition"], "ros1"
                    )

    def _unpack(self, chunk: int) -> bytes:
        self._file.seek(chunk)
        fields, length = _head(self._file)
        # The chunk that was open when the power went still has a length of zero, and runs to the end of the file.
        return unpacked(self._file.read(length or -1), fields["compression"].decode())


def _head(stream: BinaryIO) -> tuple[dict[str, bytes], int]:
    """A record's header fields, and the length of the data that follows."""
    return _fields(stream.read(_length(stream))), _length(stream)


def _length(stream: BinaryIO) -> int:
    (length,) = struct.unpack("<I", stream.read(4))
    if length > MAX_RECORD:
        raise Damage
    return length


def _fields(header: bytes) -> dict[str, bytes]:
    fields, offset = {}, 0
    while offset < len(header):
        end = offset + 4 + struct.unpack_from("<I", header, offset)[0]
        name, value = header[offset + 4 : end].split(b"=", 1)
        fields[name.decode()] = value
        offset = end
    return fields
