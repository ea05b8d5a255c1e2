"""Every layout, whole or damaged, gives the messages that were written."""

import shutil
import sqlite3
from contextlib import suppress

import numpy as np
import pytest
from rosbags.convert import convert
from rosbags.typesys import Stores, get_typestore
from support import bags

from uav_tracking.errors import UserError
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.bag.reader import Bag
from uav_tracking.wire.bag.writer import BagWriter

RECORDS = bags.records(bags.flight(3.0))


def read(path):
    before = snapshot(path)
    with Flight(path) as flight:
        messages = [message for _, message in flight.messages()]
    assert snapshot(path) == before
    return messages, " ".join(flight.warnings)


def snapshot(path):
    return {file: file.read_bytes() for file in (path.iterdir() if path.is_dir() else [path])}


def only_file(folder):
    (folder / "metadata.yaml").unlink()
    return next(folder.iterdir())


def as_ros1(folder, path, compress=None):
    noetic = get_typestore(Stores.ROS1_NOETIC)
    convert([folder], path, "sqlite3", 8, compress, "none", None, noetic, (), (), (), ())
    return path


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    messages, warnings = read(bags.write_bag(tmp_path_factory.mktemp("clean") / "bag", RECORDS))
    assert (len(messages), messages[0], warnings) == (len(RECORDS), bags.CAMERA, "")
    return messages


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("compression", ["none", "file", "message"])
def test_folder_and_bare_file(tmp_path, clean, storage, compression):
    folder = bags.write_bag(tmp_path / "flight 1", RECORDS, storage, compression)
    assert read(folder) == read(folder / "metadata.yaml") == (clean, "")
    assert read(only_file(folder)) == read(folder) == (clean, "")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_split_files_are_read_in_the_order_of_their_numbers(tmp_path, clean, storage):
    (folder := tmp_path / "split").mkdir()
    for part in range(12):
        file = only_file(bags.write_bag(tmp_path / f"flight_{part}", RECORDS[part * 20 : part * 20 + 20], storage))
        file.rename(folder / file.name)
    assert read(folder) == (clean, "")


@pytest.mark.parametrize("compress", [None, "lz4", "bz2"])
def test_ros_1(tmp_path, clean, compress):
    assert read(as_ros1(bags.write_bag(tmp_path / "two", RECORDS), tmp_path / "one.bag", compress)) == (clean, "")


def test_no_embedded_types(tmp_path, clean):
    file = only_file(bags.write_bag(tmp_path / "old", RECORDS, "sqlite3"))
    sqlite3.connect(file).executescript("DROP TABLE message_definitions; DROP TABLE schema").connection.close()
    assert read(file) == (clean, "")


def test_a_bag_written_topic_by_topic_is_read_in_time_order(tmp_path, clean):
    assert read(bags.write_bag(tmp_path / "bag", sorted(RECORDS, key=lambda record: record[0])))[0] == clean


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_two_passes_of_the_recorders_clock_are_not_mixed(tmp_path, clean, storage):
    assert read(bags.write_bag(tmp_path / "bag", RECORDS * 2, storage))[0] == clean * 2


@pytest.mark.parametrize("layout", ["mcap", "sqlite3", "ros1"])
@pytest.mark.parametrize("share", [0.5, 0.7])
def test_a_file_cut_off_is_read_up_to_the_damage(tmp_path, clean, layout, share):
    folder = bags.write_bag(tmp_path / "bag", RECORDS, layout.replace("ros1", "mcap"))
    file = as_ros1(folder, tmp_path / "one.bag") if layout == "ros1" else only_file(folder)
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    messages, warnings = read(file)
    assert len(messages) > len(clean) * (share - 0.4)  # The type definitions come first.
    assert messages == clean[: len(messages)]
    assert f"cut off, as by a loss of power. Read {len(messages)} messages" in warnings


def test_a_compressed_chunk_cut_off_gives_its_whole_blocks(tmp_path):
    file = only_file(bags.write_bag(tmp_path / "bag", bags.records(bags.flight(30.0)), "mcap", "storage"))
    whole, _ = read(file)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 3] + bytes(4096))
    messages, warnings = read(file)
    assert len(whole) / 4 < len(messages) < len(whole)
    assert (messages, "cut off" in warnings) == (whole[: len(messages)], True)


def test_messages_still_in_sqlites_log_are_recovered(tmp_path, clean):
    file = only_file(bags.write_bag(tmp_path / "bag", RECORDS, "sqlite3"))
    recorder = sqlite3.connect(file)
    recorder.executescript(
        "CREATE TABLE late AS SELECT * FROM messages WHERE id > 100; DELETE FROM messages WHERE id > 100;"
        "PRAGMA journal_mode = WAL; INSERT INTO messages SELECT * FROM late"
    )
    shutil.copytree(file.parent, tmp_path / "after power loss")
    recorder.close()
    assert read(tmp_path / "after power loss")[0] == clean


@pytest.mark.parametrize("layout", ["mcap", "compressed mcap", "sqlite3", "ros1"])
def test_damage_anywhere_gives_messages_or_a_clear_error(tmp_path, layout):
    storage, compression = "sqlite3" if layout == "sqlite3" else "mcap", "storage" if " " in layout else "none"
    folder = bags.write_bag(tmp_path / "bag", RECORDS[:40], storage, compression)
    file = as_ros1(folder, tmp_path / "one.bag") if layout == "ros1" else only_file(folder)
    whole, random, counts = file.read_bytes(), np.random.default_rng(0), []
    for trial in range(24):
        place = random.integers(len(whole))
        file.write_bytes(whole[:place] + (random.bytes(64) + whole[place + 64 :] if trial % 3 else b""))
        with suppress(UserError):
            counts.append(len(read(file)[0]))
    assert 0 < max(counts) <= 40


def test_the_metadata_tells_how_much_is_lost(tmp_path):
    folder = bags.write_bag(tmp_path / "bag", RECORDS)
    file = folder / "bag.mcap"
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    messages, warnings = read(folder)
    assert f"{len(RECORDS) - len(messages)} of the {len(RECORDS)} messages" in warnings


def test_our_own_recording_says_that_it_is_simulated(tmp_path, clean):
    with BagWriter(tmp_path / "bag", simulated="All of it.") as writer:
        for arrival, message in [*bags.flight(3.0), (0.0, "no topic")]:
            writer.add(arrival, message)
    with Flight(tmp_path / "bag") as flight:
        assert (flight.simulated, [message for _, message in flight.messages()]) == ("All of it.", clean)


@pytest.mark.parametrize(
    ("name", "words"),
    [("absent", "no bag at"), ("empty.mcap", "is empty"), ("notes.bag", "not an MCAP"), (".", "several bags")],
)
def test_what_is_not_a_bag_is_named(tmp_path, name, words):
    (tmp_path / "empty.mcap").touch()
    (tmp_path / "notes.bag").write_text("hello")
    with pytest.raises(UserError, match=words):
        Bag(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "count", "line"),
    [
        ("rosbag2_v4_sqlite", 20, "/topic +10 messages  std_msgs/msg/String"),
        ("rosbag2_v4_mcap_split", 6074, "/AAA +804 messages  std_msgs/msg/String"),
        ("rosbag2_v4_zstd_file", 775, "/topic +383 messages  std_msgs/msg/String"),
        ("rosbag2_v7_mcap", 7, "/test_topic +3 messages  test_msgs/msg/BasicTypes"),
    ],
)
def test_real_bags_of_other_things_list_their_topics(shared, name, count, line):
    with Bag(shared / "data/bags" / name) as bag:
        assert len([bag.message(topic, row) for topic in bag.topics for row in topic.rows]) == count
    with pytest.raises(UserError, match=f"(?s)lacks.*pose.*{line}"):
        Flight(shared / "data/bags" / name)


def test_a_real_fixed_wings_topics_are_told_from_their_lookalikes(shared):
    with Flight(next((shared / "data/bags").glob("alfa*")), strict=False) as flight:
        assert [topic.name for topic in flight.sources.values()] == [
            "/mavros/local_position/pose",
            "/mavros/imu/data",
            "/mavros/global_position/global",
        ]
        assert (len(list(flight.messages())), len(flight.missing)) == (179 + 112 + 179, 3)
