"""A bag of any layout, as one numbered sequence of ROS messages in the order they arrived."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml
from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from uav_tracking.errors import BadMessage, UserError
from uav_tracking.geometry.frames import Array
from uav_tracking.wire.bag import mcap, ros1, sqlite
from uav_tracking.wire.bag.compression import PIECE, ZSTD_MAGIC, unpacked, unpacked_pieces
from uav_tracking.wire.bag.storage import Channel, Damage, Storage
from uav_tracking.wire.bag.types import decoder

BAG_FILE = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd|\.active)?")
CLOCK_STEP = 1.0
"""Seconds by which arrival times must fall, and stay fallen, to count as a jump of the recorder's clock."""
LONGEST_PAUSE = 3600.0


@dataclass(frozen=True, eq=False)
class Recorded:
    """One topic of a bag."""

    channel: Channel
    rows: Array
    """The numbers of its messages."""

    @property
    def name(self) -> str:
        return "/" + self.channel.topic.lstrip("/")

    @property
    def type_name(self) -> str:
        """As ROS 2 spells it."""
        return self.channel.type_name.replace("/msg/", "/").replace("/", "/msg/", 1)

    @cached_property
    def decode(self) -> Callable[[Any], Any]:
        return decoder(self.type_name, self.channel.definition, self.channel.encoding)


class Bag(ExitStack):
    """A context manager. Never changes the files, and reads a damaged one as far as it goes."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.warnings: list[str] = []
        self.metadata = _metadata(path) if path.is_dir() else {}
        try:
            files = self._files()
            self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="uav_tracking_")))
            self._storages = [self._open(file, alone=len(files) == 1) for file in files]
            self._join()
            self._note_damage(files)
        except BaseException:
            self.close()
            raise

    def message(self, topic: Recorded, row: int) -> Any:
        """Raises `BadMessage` for one that cannot be read."""
        return self.decoded(topic, *self.places[row].tolist())

    def decoded(self, topic: Recorded, file: int, chunk: int, offset: int) -> Any:
        try:
            data = self._readers[file](chunk, offset)
            return topic.decode(unpacked(data, "zstd") if data[:4] == ZSTD_MAGIC else data)
        except (Damage, SerdeError, TypesysError, struct.error, LookupError, ValueError, OverflowError):
            raise BadMessage("unreadable in the bag") from None

    def samples(self, topic: Recorded, count: int) -> Iterator[tuple[int, Any]]:
        """Up to `count` readable messages spread over the bag, with their numbers."""
        for row in topic.rows[np.unique(np.linspace(0, len(topic.rows) - 1, min(count, len(topic.rows)), dtype=int))]:
            try:
                yield row, self.message(topic, row)
            except BadMessage:
                continue

    def listing(self) -> str:
        width = max((len(topic.name) for topic in self.topics), default=0)
        lines = [f"  {topic.name:{width}} {len(topic.rows):7,} messages  {topic.type_name}" for topic in self.topics]
        return "\n".join(["The bag's topics are:", *lines]) if lines else "The bag has no topics."

    def _files(self) -> list[Path]:
        if self.path.name == "metadata.yaml":
            self.path = self.path.parent
            self.metadata = _metadata(self.path)
        if not self.path.exists():
            raise UserError(f"There is no bag at {self.path}. Give a rosbag2 folder, or an .mcap, .db3 or .bag file.")
        if not self.path.is_dir():
            return [self.path]
        names = {file.name for file in self.path.iterdir() if BAG_FILE.fullmatch(file.name) and file.is_file()}
        names -= {f"{name}.zstd" for name in names}  # Left half written when the power went.
        listed = {Path(str(name)).name.removesuffix(".zstd") for name in self.metadata.get("relative_file_paths") or ()}
        names = {name for name in names if name.removesuffix(".zstd") in listed} or names
        if not names:
            inner = [str(file.parent) for file in sorted(self.path.glob("*/metadata.yaml"))]
            hint = f"Did you mean {' or '.join(inner)}?" if inner else "Give the folder that the recorder made."
            raise UserError(f"{self.path} holds no .mcap, .db3 or .bag file. {hint}")
        if len({re.sub(r"\d+", "", name.split(".")[0]) for name in names}) > 1 and not listed:
            raise UserError(f"{self.path} holds several bags ({', '.join(sorted(names))}). Give one of them.")
        if missing := listed - {name.removesuffix(".zstd") for name in names}:
            self.warnings.append(f"The bag's metadata lists files that are missing: {', '.join(sorted(missing))}.")
        return [self.path / name for name in sorted(names, key=lambda name: [*map(int, re.findall(r"\d+", name))])]

    def _open(self, file: Path, alone: bool) -> Storage | None:
        with file.open("rb") as stream:
            start = stream.read(16)
            if start.startswith(ZSTD_MAGIC):
                stream.seek(0)
                plain = self._scratch / f"plain_{file.stem}"
                with plain.open("wb") as copy:
                    copy.writelines(unpacked_pieces(iter(partial(stream.read, PIECE), b""), "zstd"))
                return self._open(plain, alone)
        storage: Storage
        if start.startswith(mcap.MAGIC):
            storage = mcap.Mcap(file)
        elif start.startswith(sqlite.MAGIC):
            storage = sqlite.Sqlite(file, self._scratch)
        elif start.startswith(ros1.MAGIC):
            storage = ros1.Ros1(file)
        elif alone:
            raise UserError(f"{self.path} is {'not an MCAP, SQLite or ROS 1 bag' if start else 'empty'}.")
        else:
            return None
        self.callback(storage.close)
        return storage

    def _join(self) -> None:
        numbers: dict[tuple[str, str], int] = {}
        channels: list[Channel] = []
        parts = [np.zeros((0, 5), np.int64)]
        storages = [storage for storage in self._storages if storage]
        for file, storage in enumerate(storages):
            topic = np.full(len(storage.index), -1)
            for key, channel in storage.channels.items():
                if (channel.topic, channel.type_name) not in numbers:
                    numbers[channel.topic, channel.type_name] = len(channels)
                    channels.append(channel)
                topic[storage.index[:, 0] == key] = numbers[channel.topic, channel.type_name]
            parts.append(np.c_[topic, storage.index[:, 1], np.full(len(topic), file), storage.index[:, 2:]])
        index = np.concatenate(parts)
        index = index[np.lexsort((index[:, 1], _clock_runs(index[:, 0], index[:, 1] * 1e-9)))]
        self._readers = [storage.read for storage in storages]
        self.places = index[:, 2:]
        self.arrivals = index[:, 1] * 1e-9
        steps = np.diff(self.arrivals, prepend=self.arrivals[:1])
        self.elapsed = np.cumsum(np.where((steps < 0) | (steps > LONGEST_PAUSE), 0, steps))
        """Seconds from the start of the bag at each message, with jumps of the recorder's clock taken out."""
        topics = [Recorded(channel, np.flatnonzero(index[:, 0] == number)) for number, channel in enumerate(channels)]
        self.topics = sorted(topics, key=lambda topic: topic.name)

    def _note_damage(self, files: list[Path]) -> None:
        for file, storage in zip(files, self._storages, strict=True):
            if storage is None:
                self.warnings.append(f"{file.name} is damaged: all its {file.stat().st_size:,} bytes are lost.")
            elif storage.lost is not None:
                span = np.ptp(storage.index[:, 1]) * 1e-9 if len(storage.index) else 0.0
                self.warnings.append(
                    f"{file.name} was cut off, as by a loss of power. Read {len(storage.index):,} messages "
                    f"({span:.1f} s) up to the damage. Lost: up to {storage.lost:,} bytes at its end, and whatever "
                    "was never written."
                )
        stated = self.metadata.get("message_count")
        if isinstance(stated, int) and stated > len(self.arrivals):
            lost = stated - len(self.arrivals)
            self.warnings.append(
                f"{lost:,} of the {stated:,} messages in the bag's metadata ({lost / stated:.0%}) are lost."
            )


def _metadata(folder: Path) -> dict[str, Any]:
    """Empty where it is missing or damaged: the files themselves tell enough."""
    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        return dict(yaml.load((folder / "metadata.yaml").read_bytes(), loader)["rosbag2_bagfile_information"])
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        return {}


def _clock_runs(topics: Array, times: Array) -> Array:
    """For messages in the order of writing, how often the recorder's clock has jumped back by each.

    A bag that a script wrote topic by topic also steps back, but never within one topic.
    """
    by_topic = np.argsort(topics, kind="stable")
    before, after = by_topic[:-1], by_topic[1:]
    fell = (topics[before] == topics[after]) & (times[after] < times[before] - CLOCK_STEP)
    jumps = [0]
    for row, previous in sorted(zip(after[fell], before[fell], strict=True)):
        if previous >= jumps[-1]:
            row = previous + 1 + np.diff(times[previous : row + 1]).argmin()
            if np.median(times[row : row + 15]) < np.median(times[max(row - 15, 0) : row]) - CLOCK_STEP / 2:
                jumps.append(row)
    return np.searchsorted(jumps, np.arange(len(times)), side="right")
