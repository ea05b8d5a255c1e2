"""Writing a flight's results."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from uav_tracking.config import Config, to_yaml
from uav_tracking.geolocation.parameters import starting_values
from uav_tracking.replay import metrics, tables
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.paths import Paths
from uav_tracking.replay.report.page import write_report
from uav_tracking.replay.report.series import series
from uav_tracking.replay.truth import Truth
from uav_tracking.roads.graph import RoadMap
from uav_tracking.stage import Health

FORMAT_VERSION = 1
FILES = (
    *("track.csv", "trajectory.csv", "forecast.csv", "trajectory.geojson", "trajectory.gpx"),
    *("calibration.yaml", "metrics.json", "report.html"),
)


def write_results(
    folder: Path,
    log: FlightLog,
    config: Config,
    *,
    title: str,
    truth: Truth | None = None,
    roads: RoadMap | None = None,
    hindsight: Any = None,
    health: Mapping[str, Health] | None = None,
    simulated: str = "",
    sources: Mapping[str, str] | None = None,
    start: float = 0.0,
) -> dict[str, Any]:
    """Writes those of `FILES` that apply, and returns the content of `metrics.json`.

    `hindsight` is the smoother's solution, `health` is by stage, `simulated` is a sentence on what was simulated,
    `sources` names the bag's topics by role, and `start` is how many seconds into its bag the log begins.
    """
    truth = truth if log.origins else None
    paths = Paths(log, config.recovery, hindsight, compare=truth is not None)
    health = health or {}
    figures = {
        "format_version": FORMAT_VERSION,
        "flight": title,
        "method": config.method,
        "simulated": simulated,
        **metrics.holding(paths),
        "counts": {
            "fixes": len(paths.stages["direct"]),
            "track_rows": len(paths.track),
            "trajectory_rows": len(paths.trajectory),
            "frame_resets": log.resets,
        },
        "errors": {
            name: found for name, course in paths.stages.items() if truth and (found := metrics.errors(course, truth))
        },
        "calibration": {
            name: {"value": round(value, 4), "sigma": round(sigma, 4)}
            for calibration in log.calibrations[-1:]
            for name, (value, sigma) in calibration.values.items()
        },
        "dropped": {name: dict(report.dropped) for name, report in health.items() if report.dropped},
        "warnings": _warnings(log, paths, truth, list(health.values())),
        "sources": {**(sources or {}), **_files_used(config, truth, detected="detector" in health)},
    }
    tables.write_course(folder / "track.csv", paths.track, paths.is_located)
    tables.write_course(folder / "trajectory.csv", paths.trajectory, paths.is_located)
    if paths.is_located:
        tables.write_geojson(folder / "trajectory.geojson", paths.trajectory)
        tables.write_gpx(folder / "trajectory.gpx", paths.trajectory)
        if roads:
            forecasts = log.forecasts.table()
            tables.write_forecast(folder / "forecast.csv", forecasts, paths.lat_lon(forecasts))
    if figures["calibration"] and config.method != "paper":
        (folder / "calibration.yaml").write_text(to_yaml(starting_values(log.calibrations[-1])), encoding="utf-8")
    (folder / "metrics.json").write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
    write_report(folder / "report.html", figures, series(log, paths, truth, roads, start))
    return figures


def _files_used(config: Config, truth: Truth | None, detected: bool) -> dict[str, str]:
    files = {
        "weights": config.detector.weights if detected else "",
        "camera file": config.rig.camera,
        "map": config.map,
        "terrain": config.terrain,
        "mission": config.mission,
    }
    names = {role: Path(file).name for role, file in files.items() if file}
    return names | ({"truth": truth.name} if truth and truth.name else {})


def _warnings(log: FlightLog, paths: Paths, truth: Truth | None, health: Sequence[Health]) -> list[str]:
    warnings = [warning for report in health for warning in report.warnings]
    if not log.has_seen:
        warnings.append("No vehicle was ever located.")
    elif not paths.is_located:
        warnings.append(
            "There is no GPS fix, so positions are in the autopilot's local frame alone: the tables have no lat and "
            "lon, and there is no GeoJSON or GPX."
        )
    if log.repeated > 10:
        warnings.append(
            "The clock went back over times that it had already passed, as in a looped bag. The first pass is kept, "
            f"and {log.repeated:,} later rows are left out; replay them with --start."
        )
    if truth and (warning := metrics.truth_warning(paths.track, truth)):
        warnings.append(warning)
    return list(dict.fromkeys(warnings))
