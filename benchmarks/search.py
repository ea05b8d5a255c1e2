"""The search benchmark on the built-in town and on two real maps. All of it is simulated.

It takes most of an hour of CPU. The tables are printed, and the town's pictures are left in `build/search`.
The real maps are left out where `../shared` is missing.
"""

import os
import tempfile
import time
from pathlib import Path

from uav_tracking.bench import experiment, report, runner, tables
from uav_tracking.bench.scenario import METHODS, PARTS, SETTINGS

ROOT = Path(__file__).resolve().parents[1]
OUT = ROOT / "build" / "search"
MAPS = ROOT.parent / "shared" / "data" / "maps"
REAL_MAPS = {"Monaco": MAPS / "monaco.osm.pbf", "Porto": MAPS / "porto_portugal.osm.pbf"}
MAIN = ["mcsi_mcts", "default", "oracle"]
RUNS, FEWER_RUNS = 100, 30
JOBS = 2


def flown(groups: list[experiment.Group], journal: Path) -> tables.Outcomes:
    return runner.run((trial for group in groups for trial in group.trials), journal, JOBS)


def cost_of_the_short_command(journal: Path) -> str:
    """Does the command's work on an empty journal. The full table then reuses its journeys."""
    began, cpu = time.monotonic(), sum(os.times()[:4])
    groups = experiment.groups(PARTS, SETTINGS, MAIN, FEWER_RUNS, 0, "town")
    report.write(groups, flown(groups, journal), journal.parent)
    minutes, cpu = (time.monotonic() - began) / 60, (sum(os.times()[:4]) - cpu) / 60
    command = f"`bench search --runs {FEWER_RUNS} --methods {','.join(MAIN)}`"
    header = f"| Command | Minutes on {JOBS} cores | CPU minutes |\n|---|---|---|"
    return f"{header}\n| {command} | {minutes:.1f} | {cpu:.1f} |"


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        journal = Path(scratch) / "journal.jsonl"
        cost = cost_of_the_short_command(journal)
        groups = experiment.groups(PARTS, SETTINGS, list(METHODS), RUNS, 0, "town")
        print(f"## The built-in town\n\n{report.write(groups, flown(groups, journal), OUT)}", flush=True)
        for picture in ("sweeps.png", "alpha.png", "run.gif"):
            (OUT / f"search_{picture}").write_bytes((OUT / picture).read_bytes())
        print("![Sweeps](search_sweeps.png)\n\n![The estimate of α](search_alpha.png)\n")
        for name, path in REAL_MAPS.items():
            if path.exists():
                groups = experiment.groups(["table"], SETTINGS, MAIN, FEWER_RUNS, 0, str(path))
                print(f"## {name}\n\n{tables.markdown(groups, flown(groups, journal))}", flush=True)
    print(f"## Cost\n\n{cost}")


if __name__ == "__main__":
    main()
