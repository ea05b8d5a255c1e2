import math
import runpy
from pathlib import Path

import pytest

from uav_tracking import config
from uav_tracking.config import Config, changed, load
from uav_tracking.errors import UserError
from uav_tracking.parameters import declarations

ROOT = Path(__file__).resolve().parents[1]
HEAD = "/**:\n  ros__parameters:\n"
CLEAN = HEAD + "    method: paper\n    recovery:\n      max_speed: 25.0\n"
EXPECTED = changed(Config(), {"method": "paper", "recovery.max_speed": 25.0})


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "my.yaml").write_bytes(text.encode(encoding))
        return load(tmp_path / "my.yaml")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("25.0", "25"),
        CLEAN.replace("25.0", "025"),
        CLEAN.replace("25.0", "25e0"),
        CLEAN.replace("25.0", '"25"'),
        CLEAN.replace("paper", "Paper"),
        CLEAN.replace(":\n      max", ".max"),
        CLEAN.replace("/**", "recovery"),
        CLEAN.replace("/**", "/uav/recovery"),
        CLEAN.replace("/**", "/**/recovery"),
        "uav:\n" + "".join(f"  {line}\n" for line in CLEAN.replace("/**", "all_in_one").splitlines()),
        f"---\n{CLEAN}---\n",
        CLEAN + "    use_sim_time: true\n    limits:\n",
        CLEAN + "mavros:\n  ros__parameters:\n    fcu_url: /dev/ttyUSB0\n",
        "recovery:\n  ros__parameters:\n    recovery.max_speed: 25\n" + CLEAN.replace("25.0", "9"),
    ],
)
def test_ordinary_forms_give_the_same_values(read, text):
    assert read(text) == EXPECTED
    assert (EXPECTED.method, EXPECTED.recovery.max_speed) == ("paper", 25.0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(read, encoding):
    assert read("# 30°\n" + CLEAN, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    limits.celing: 90", "nearest is limits.ceiling"),
        (HEAD + "    ceiling: 90", "nearest is limits.ceiling"),
        (HEAD + "    planner.stand_off: 90", "nearest is limits.stand_off"),
        (HEAD + "    limits.floor: 5", "from 20 to 3000 m, not 5"),
        (HEAD + "    limits.floor: 110", "at least 20 m above limits.floor"),
        (HEAD + "    limits.floor: 45,5", "decimal point"),
        (HEAD + "    limits.floor: 150 ft", "no unit"),
        (HEAD + "    limits.floor: .nan", "plain number"),
        (HEAD + "    limits.floor:", "plain number"),
        (HEAD + "    seed: 1.5", "whole number"),
        (HEAD + "    method: papers", "one of default, paper"),
        (HEAD + "    geolocation.roads: maybe", "true or false"),
        (HEAD + "    rig.lever_arm: [0,1, 0,0, 0,2]", "must hold 3 numbers"),
        (HEAD + "    detector.classes: car", "square brackets"),
        (HEAD + "    seed: 1\n    seed: 2", "line 4 sets seed again"),
        (HEAD + "    format_version: 2", "reads 1"),
        (HEAD + "\tseed: 1", "indented with spaces"),
        (HEAD + "  seed: 1", "check the indentation"),
        (HEAD + "    limits: &loop {again: *loop}", "nested too deeply"),
        ("limits:\n  floor: 50", "ros__parameters"),
        (CLEAN.replace("__", "_"), "two underscores"),
        (CLEAN.replace("/**", "recovry"), "use /\\*\\* or recovery"),
        (CLEAN.replace("/**", "planner") + CLEAN.replace("/**", "recovery").replace("25", "9"), "different values"),
        ("planner:\n  ros__parameters:\n    limits.floor: 80", "would not reach the autopilot"),
        ("", "would set nothing"),
        ("#" * (1 << 21), "limit of 1 MB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_refused_by_name(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_missing_file(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        load(tmp_path / "none.yaml")


def test_typed_values_are_checked_too():
    for value in (math.inf, True, None, [50.0]):
        with pytest.raises(UserError, match=r"limits\.floor"):
            changed(Config(), {"limits.floor": value})


def test_every_default_is_allowed_and_survives_being_written(read):
    values = {name: value for name, _, value in declarations(EXPECTED)}
    text = config.to_yaml(values)
    assert "format_version: 1" in text
    assert read(text) == EXPECTED


@pytest.mark.parametrize("name", ["onboard", "sim", "sitl"])
def test_shipped_files_load(name):
    assert load(ROOT / "config" / f"{name}.yaml") != Config()


def test_the_manual_is_current():
    script = runpy.run_path(str(ROOT / "tools" / "parameter_tables.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run tools/parameter_tables.py"


def test_of_several_files_the_later_wins_and_the_rest_stays(tmp_path):
    (tmp_path / "first.yaml").write_text(CLEAN.replace("25.0", "30.0"))
    (tmp_path / "second.yaml").write_text(HEAD + "    recovery.max_speed: 25.0\n")
    assert load(tmp_path / "first.yaml", tmp_path / "second.yaml") == EXPECTED
