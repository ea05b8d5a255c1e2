import subprocess
import sys

import numpy as np
import pytest

from uav_tracking.cli import main
from uav_tracking.errors import UserError
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.roads.prepared import read_prepared_terrain, write_prepared
from uav_tracking.roads.reading import read_map
from uav_tracking.roads.town import FRAME, town


def terrain_file(folder, north):
    terrain = Terrain(np.arange(10_000.0).reshape(100, 100) / 10, north, FRAME.lon - 0.5, 0.01, 0.01)
    np.savez(folder / "terrain.npz", **terrain.arrays())
    return terrain, str(folder / "terrain.npz")


def test_a_prepared_map_is_the_same_map_with_the_terrain_around_it(tmp_path, capsys):
    terrain, path = terrain_file(tmp_path, FRAME.lat + 0.5)
    assert main(["map", "town", "--terrain", path, "--out", str(tmp_path / "town.map")]) == 0
    assert f"{len(town().buildings)} buildings" in capsys.readouterr().out
    roads, packed = read_map(tmp_path / "town.map"), read_prepared_terrain(tmp_path / "town.map")
    assert roads.digest == town().digest
    for name in ("points", "twins", "tunnels", "speeds"):
        assert np.array_equal(getattr(roads, name), getattr(town(), name))
    assert np.array_equal(roads.buildings.outline(7), town().buildings.outline(7))
    places = FRAME.to_global(roads.nodes)
    assert packed.heights(places) == pytest.approx(terrain.heights(places), abs=0.01)
    assert packed.grid.size < terrain.grid.size / 10


@pytest.mark.parametrize("command", [("map", "town"), ("sim",)])
def test_terrain_of_another_place_is_refused(tmp_path, capsys, command):
    assert main([*command, "--terrain", terrain_file(tmp_path, 10.0)[1], "--out", str(tmp_path / "out")]) == 1
    assert "covers none of the map" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_only_an_earlier_prepared_map_is_replaced(tmp_path):
    (tmp_path / "notes").write_text("mine")
    codes = [main(["map", "town", "--out", str(tmp_path / name)]) for name in ("a.npz", "a.npz", "notes")]
    assert codes == [0, 0, 1] and (tmp_path / "notes").read_text() == "mine"
    assert read_prepared_terrain(tmp_path / "a.npz") is read_prepared_terrain("town") is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"map_version": 2}, "format 2"),
        ({"heads": np.full(len(town().heads), 10**6)}, "damaged"),
        ({"points": np.zeros((3, 2))}, "damaged"),
        ({"nodes": np.array([{}], dtype=object)}, "damaged"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, change, cause):
    write_prepared(tmp_path / "map.npz", town())
    with np.load(tmp_path / "map.npz") as arrays:
        np.savez(tmp_path / "changed.npz", **(dict(arrays) | change))
    with pytest.raises(UserError, match=cause):
        read_map(tmp_path / "changed.npz")


def test_loading_imports_no_parser(tmp_path):
    write_prepared(tmp_path / "map.npz", town())
    script = "import sys, uav_tracking.roads.reading as r; r.read_map(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "map.npz"], capture_output=True, text=True, check=True
    )
    assert not {"osmium", "networkx", "scipy"} & set(done.stdout.split())
