"""`uav-tracking map`"""

import argparse
from pathlib import Path

TERRAIN_MARGIN = 5000.0
"""Metres of terrain kept around the roads: the aircraft flies beyond them."""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="OSM XML or PBF, OSMnx GraphML, GeoJSON, or `town`")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the prepared map, such as town.npz")
    parser.add_argument("--terrain", type=Path, metavar="FILE", help="a GeoTIFF or SRTM tile to pack with it")


def run(args: argparse.Namespace) -> None:
    from uav_tracking.geometry.terrain import read_terrain
    from uav_tracking.roads.prepared import covered_places, read_prepared_terrain, write_prepared
    from uav_tracking.roads.reading import read_map

    terrain = read_terrain(args.terrain) if args.terrain else read_prepared_terrain(args.file)
    roads = read_map(args.file)
    shares = 1 / (1 + (roads.twins >= 0))
    lines = [
        f"{roads.lengths @ shares / 1000:.1f} km of road about {roads.frame.lat:.4f}, {roads.frame.lon:.4f}: "
        f"{roads.lengths @ (roads.twins < 0) / 1000:.1f} km one-way, "
        f"{roads.lengths @ (shares * roads.tunnels) / 1000:.1f} km under cover",
        f"{len(roads.nodes):,} nodes, {len(roads.buildings):,} buildings",
    ]
    if terrain:
        covered = covered_places(roads, terrain)
        terrain = terrain.cropped(roads.frame.to_global(roads.nodes), TERRAIN_MARGIN)
        share, heights = len(covered) / len(roads.nodes), terrain.heights(covered)
        lines.append(f"Terrain under {share:.0%} of the nodes, {heights.min():.0f} to {heights.max():.0f} m high")
    write_prepared(args.out, roads, terrain)
    print(*lines, f"Wrote {args.out}", sep="\n")
