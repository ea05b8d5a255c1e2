"""The package as pip and colcon install it, used outside the checkout."""

import os
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest

from uav_tracking.config import NODES
from uav_tracking.ros.dds import private_domain

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
WORKSTATION = ("rosbags", "tqdm", "lz4", "zstandard", "matplotlib", "osmium", "PIL", "rasterio")
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(source, wheel):
    files = {path.relative_to(source).as_posix() for path in (source / "uav_tracking").rglob("*") if path.is_file()}
    assert files - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_the_wheel_replays_a_flight_with_no_ros(wheel, tmp_path):
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "--target", tmp_path / "site", wheel], check=True)
    (tmp_path / "site" / "rclpy.py").write_text("raise ModuleNotFoundError('rclpy')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    for words in (["sim", "--out", "flight", "--duration", "8"], ["replay", "flight/bag", "--out", "again"]):
        subprocess.run([tmp_path / "site" / "bin" / "uav-tracking", *words], cwd=tmp_path, env=environment, check=True)
    assert len((tmp_path / "again" / "track.csv").read_text().splitlines()) > 30
    assert (tmp_path / "again" / "report.html").exists()


def test_colcon_installs_the_nodes_where_ros2_run_looks(source, workspace):
    install = source.parents[1] / "install"
    assert [path.name for path in install.iterdir() if path.is_dir()] == ["uav_tracking"]
    prefix = install / "uav_tracking"
    assert str(prefix) in workspace["AMENT_PREFIX_PATH"]
    assert {path.name for path in (prefix / "lib" / "uav_tracking").iterdir()} == {*NODES, "uav-tracking"}
    for folder in ("launch", "config"):
        installed = {path.name for path in (prefix / "share" / "uav_tracking" / folder).iterdir()}
        assert installed >= {path.name for path in (source / folder).iterdir()}
    command = [prefix / "lib" / "uav_tracking" / "recovery", "--ros-args", "-p", "metod:=paper"]
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}
    done = subprocess.run(command, cwd=install, env=workspace | local, capture_output=True, text=True, timeout=120)
    assert "the nearest is method" in done.stderr


def on_the_aircraft(*words, folder):
    """Runs the command with none of the libraries that only a workstation has."""
    code = (
        f"import sys; sys.modules |= dict.fromkeys({WORKSTATION})\nfrom uav_tracking.cli import main; sys.exit(main())"
    )
    with private_domain():
        return subprocess.run([sys.executable, "-c", code, *words], cwd=folder, capture_output=True, text=True)


def test_the_live_check_needs_only_the_aircrafts_libraries(tmp_path):
    pytest.importorskip("rclpy")
    done = on_the_aircraft("check", "--duration", "1", "--weights", "simulated", folder=tmp_path)
    assert done.stderr == ""
    assert "Nothing publishes" in " ".join(done.stdout.split()) and "geolocation" in done.stdout


@pytest.mark.parametrize("words", [("replay", ".", "--out", "out"), ("check", "."), ("sim", "--out", "out")])
def test_a_workstations_command_says_what_to_install(tmp_path, words):
    done = on_the_aircraft(*words, folder=tmp_path)
    assert done.returncode == 1
    assert "Run `pip install .`" in done.stderr and "Traceback" not in done.stderr


def test_only_one_opencv_is_installed():
    found = {each.name for each in distributions() if each.name.startswith("opencv")}
    assert len(found) <= 1, found


def test_the_development_environment_has_what_setup_py_asks_for():
    root = Path(__file__).parents[2]
    asked = (root / "setup.py").read_text().partition("install_requires=[")[2].partition("]")[0].split('"')[1::2]
    listed = (root / "tools" / "requirements" / "base.txt").read_text().splitlines()
    assert {each for each in asked if not each.startswith("opencv")} <= set(listed)
