"""One replay, from the bag to the folder of results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from uav_tracking.chain import Chain, Site, build
from uav_tracking.config import Config
from uav_tracking.errors import UserError
from uav_tracking.files import result_folder
from uav_tracking.geometry.camera_file import read_camera
from uav_tracking.replay.log import FORECAST_PERIOD
from uav_tracking.replay.player import Player
from uav_tracking.replay.results import FILES, write_results
from uav_tracking.replay.selection import Choice, Selections
from uav_tracking.replay.survey import Survey
from uav_tracking.replay.terminal import progress_bar
from uav_tracking.replay.truth import Truth
from uav_tracking.replay.truth_files import read_truth, truth_from_bag, truth_from_topic
from uav_tracking.stage import Health, Stage
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.bag.reader import BAG_FILE

if TYPE_CHECKING:
    from uav_tracking.geolocation.hindsight import Hindsight


@dataclass(frozen=True)
class Request:
    bag: Path
    out: Path
    truth: str = ""
    """A file, or a topic of the bag."""
    detect: bool = False
    """Runs the detector even if the bag has detections."""
    start: float = 0.0
    end: float = math.inf
    choices: Sequence[Choice] = ()
    topics: Sequence[str] = ()


def replay(request: Request, config: Config) -> dict[str, Any]:
    """Returns the content of `metrics.json`."""
    camera = read_camera(Path(config.rig.camera)) if config.rig.camera else None
    with result_folder(request.out, "replay", FILES) as draft, _open(request, config) as flight:
        survey = Survey(flight)
        start, end, choices = _part(request, survey)
        truth = _truth(request.truth, flight, survey)
        site = Site.load(config)
        survey.check(site)
        stages = _stages(config, site, detect="images" in flight.sources)
        smoother = leave_path_to_hindsight(config, stages)
        player = Player(Chain(stages.values()), Selections(choices), camera)
        with progress_bar(max(min(end, flight.duration) - start, 1e-3)) as bar:
            player.play(flight, start, end, lambda position: bar.update(max(position - start - bar.n, 0)))
        health = {"bag": Health(tuple(flight.warnings), flight.dropped)}
        health |= {name: stage.health() for name, stage in stages.items()}
        if truth and truth.skipped:
            health["truth"] = Health(dropped={"row with no fix": truth.skipped})
        if not player.log.has_seen:
            raise UserError(_why_nothing(player, health, bool(choices)))
        return write_results(
            draft,
            player.log,
            config,
            title=_title(flight.path),
            truth=truth,
            roads=site.roads,
            hindsight=smoother.solve() if smoother else None,
            health=health,
            simulated=flight.simulated,
            sources={role: topic.name for role, topic in flight.sources.items()},
            start=_first_pose(flight, start),
        )


def _open(request: Request, config: Config) -> Flight:
    return Flight(
        request.bag,
        config.rig,
        pictures=request.detect or (None if config.detector.weights else False),
        chosen=request.topics,
        excluded="/" + request.truth.lstrip("/"),
    )


def _part(request: Request, survey: Survey) -> tuple[float, float, list[Choice]]:
    """The start, the end and the choices of a target, all in seconds into the bag."""
    start, end = survey.seconds_in("--start", request.start), survey.seconds_in("--end", request.end)
    if end <= start:
        raise UserError(f"--end ({end:g} s) must be after --start ({start:g} s). Both count from the start of the bag.")
    choices = [replace(choice, seconds=survey.seconds_in("--select", choice.seconds)) for choice in request.choices]
    for choice in choices:
        if choice.seconds and not start <= choice.seconds < end:
            raise UserError(f"--select at {choice.seconds:g} s is not between --start and --end.")
        if not choice.is_pixel:
            survey.check_point(choice.place)
    return start, end, choices


def _truth(name: str, flight: Flight, survey: Survey) -> Truth | None:
    if not name:
        return None
    survey.need_gps("--truth")
    path = Path(name)
    if path.is_dir() or BAG_FILE.fullmatch(path.name):
        truth = truth_from_bag(path)
    elif path.suffix or path.exists():
        truth = read_truth(path, near=float(np.median(survey.times)))
    else:
        truth = truth_from_topic(flight, "/" + name.lstrip("/"))
    truth.check(survey.times, survey.places)
    return truth


def _stages(config: Config, site: Site, detect: bool) -> dict[str, Stage]:
    names = ["detector"] * detect + ["geolocation", "recovery"]
    if site.roads:
        from uav_tracking.prediction.forecast import SAMPLES

        names.append("prediction")
        config = replace(config, prediction=replace(config.prediction, period=FORECAST_PERIOD, samples=SAMPLES))
    return {name: build(name, config, site) for name in names}


def leave_path_to_hindsight(config: Config, stages: Mapping[str, Any]) -> "Hindsight | None":
    """Returns the smoother, attached to geolocation, whose path replaces recovery's. None under the paper's method."""
    if config.method == "paper":
        return None
    from uav_tracking.geolocation.hindsight import Hindsight

    stages["recovery"].draws_path = False
    return Hindsight(stages["geolocation"])


def _why_nothing(player: Player, health: dict[str, Health], selected: bool) -> str:
    lines = [f"No vehicle was located in {player.sightings:,} pictures, so nothing was written."]
    for name, report in health.items():
        lines += [f"  {name}: {warning}" for warning in report.warnings]
        lines += [f"  {name} dropped {count:,}: {reason}" for reason, count in report.dropped.items()]
    if selected:
        lines.append("A selection must lie on a detected vehicle at its time. Pixels count from the top left.")
    lines.append("See `uav-tracking check BAG` for the inputs. For steep views, use oriented-box weights.")
    return "\n".join(lines)


def _first_pose(flight: Flight, start: float) -> float:
    """Seconds into the bag."""
    poses = flight.elapsed[flight.sources["pose"].rows]
    return float(poses[poses >= start][0])


def _title(bag: Path) -> str:
    bag = bag.resolve()
    return f"{bag.parent.name}/{bag.name}" if bag.stem == "bag" else bag.name
