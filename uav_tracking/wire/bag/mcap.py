"""An MCAP file (https://mcap.dev/spec)."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.wire.bag.compression import unpacked
from uav_tracking.wire.bag.storage import CACHED_CHUNKS, MAX_RECORD, Channel, Damage

MAGIC = b"\x89MCAP0\r\n"
SCHEMA, CHANNEL, MESSAGE, CHUNK, MESSAGE_INDEX, DATA_END = 3, 4, 5, 6, 7, 15
RECORD = struct.Struct("<BQ")
MESSAGE_HEAD = struct.Struct("<HIQQ")
CHUNK_HEAD = struct.Struct("<QQQI")
NO_CHUNK = 0


class Mcap:
    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self._size = path.stat().st_size
        self._schemas: dict[int, tuple[str, str]] = {}
        self._chunk = lru_cache(CACHED_CHUNKS)(self._checked_chunk)
        self.channels: dict[int, Channel] = {}
        self.lost: int | None = None
        self.index = self._index()

    def read(self, chunk: int, offset: int) -> bytes:
        if chunk == NO_CHUNK:
            return self._body(offset)[MESSAGE_HEAD.size :]
        data = self._chunk(chunk)
        if offset + RECORD.size > len(data):
            raise Damage
        start = offset + RECORD.size
        return data[start + MESSAGE_HEAD.size : start + RECORD.unpack_from(data, offset)[1]]

    def close(self) -> None:
        self._file.close()

    def _index(self) -> Array:
        """Opens a chunk only if the index records after it do not tell all."""
        loose: list[tuple[int, int, int, int]] = []
        listed: dict[int, list[Array]] = {}
        chunk = position = len(MAGIC)
        self.lost = 0
        with suppress(Damage, struct.error, ValueError):
            for kind, position in self._records():
                if kind == DATA_END:
                    self.lost = None
                elif kind == CHUNK:
                    chunk = position
                    listed[chunk] = []
                elif kind == MESSAGE_INDEX and chunk in listed:
                    body = self._body(position)
                    times, offsets = np.frombuffer(body, "<i8", offset=6).reshape(-1, 2).T
                    listed[chunk].append(
                        np.c_[np.full(len(times), _u16(body)), times, np.full(len(times), chunk), offsets]
                    )
                elif kind == MESSAGE:
                    channel, _, time, _ = MESSAGE_HEAD.unpack(self._file.read(MESSAGE_HEAD.size))
                    loose.append((channel, time, NO_CHUNK, position))
                else:
                    self._declare(kind, self._body(position) if kind in (SCHEMA, CHANNEL) else b"")
        parts = [np.array(loose, np.int64).reshape(-1, 4)]
        for start, lists in listed.items():
            cut = self.lost is not None and start == chunk
            if lists and not cut and all(rows[0, 0] in self.channels for rows in lists if len(rows)):
                parts += lists
            else:
                scanned = self._scan(start, cut)
                parts += [scanned] if cut or not lists else lists
        index = np.concatenate(parts)
        return index[np.lexsort((index[:, 3], np.where(index[:, 2] == NO_CHUNK, index[:, 3], index[:, 2])))]

    def _records(self) -> Iterator[tuple[int, int]]:
        """The kind and position of each record, with the file at its body. Of a record cut short, only a chunk."""
        position = len(MAGIC)
        while position < self._size - len(MAGIC):
            if self.lost is not None:
                self.lost = self._size - position
            self._file.seek(position)
            kind, length = RECORD.unpack(self._file.read(RECORD.size))
            end = position + RECORD.size + length
            if not kind or length > MAX_RECORD or (end > self._size and kind != CHUNK):
                raise Damage
            yield kind, position
            if self.lost is not None and end <= self._size:
                self.lost = self._size - end
            position = end

    def _scan(self, chunk: int, cut: bool) -> Array:
        rows = []
        with suppress(Damage, struct.error, ValueError):
            data, _ = self._unpack(chunk)
            data = data.rstrip(b"\0") if cut else data  # A disk gives zeros for what it never got to write.
            offset = 0
            while offset < len(data):
                kind, length = RECORD.unpack_from(data, offset)
                start = offset + RECORD.size
                if not kind or start + length > len(data):
                    break
                if kind == MESSAGE:
                    channel, _, time, _ = MESSAGE_HEAD.unpack_from(data, start)
                    rows.append((channel, time % 2**63, chunk, offset))
                else:
                    self._declare(kind, data[start : start + length])
                offset = start + length
        return np.array(rows, np.int64).reshape(-1, 4)

    def _declare(self, kind: int, body: bytes) -> None:
        if kind == SCHEMA:
            name, encoding, definition = _strings(body, 2, 3)
            self._schemas[_u16(body)] = (name, definition if encoding in ("ros1msg", "ros2msg") else "")
        elif kind == CHANNEL:
            topic, encoding = _strings(body, 4, 2)
            self.channels[_u16(body)] = Channel(topic, *self._schemas.get(_u16(body[2:]), ("", "")), encoding)

    def _body(self, position: int) -> bytes:
        self._file.seek(position)
        return self._file.read(RECORD.unpack(self._file.read(RECORD.size))[1])

    def _unpack(self, chunk: int) -> tuple[bytes, bool]:
        """A chunk's records, and whether its checksum finds fault with them."""
        body = self._body(chunk)
        _, _, size, checksum = CHUNK_HEAD.unpack_from(body)
        (method,) = _strings(body, CHUNK_HEAD.size, 1)
        data = unpacked(body[CHUNK_HEAD.size + 4 + len(method) + 8 :], method)
        return data, len(data) == size and checksum not in (0, zlib.crc32(data) if checksum else 0)

    def _checked_chunk(self, chunk: int) -> bytes:
        try:
            data, corrupt = self._unpack(chunk)
        except (Damage, struct.error):
            return b""
        return b"" if corrupt else data


def _u16(data: bytes) -> int:
    return int.from_bytes(data[:2], "little")


def _strings(data: bytes, offset: int, count: int) -> list[str]:
    strings = []
    for _ in range(count):
        (length,) = struct.unpack_from("<I", data, offset)
        strings.append(data[offset + 4 : offset + 4 + length].decode(errors="replace"))
        offset += 4 + length
    return strings
