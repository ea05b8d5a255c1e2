"""What the terminal shows while a flight runs, and after it."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm


def progress_bar(seconds: float) -> tqdm:
    """Counts seconds of flight. Silent where the output is not a terminal."""
    layout = "{percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s of flight [{elapsed}<{remaining}]"
    return tqdm(total=seconds, bar_format=layout, disable=None, leave=False)


def announce(figures: Mapping[str, Any], folder: Path) -> None:
    """Prints the warnings and the answer, from the content of `metrics.json` in `folder`."""
    for warning in figures["warnings"]:
        print(f"Warning: {warning}", file=sys.stderr)
    if figures["simulated"]:
        print(figures["simulated"])
    held = f"In view {figures['in_view']:.0%} of {sum(figures['seconds'].values()):.0f} s"
    mark = " (simulated)" if figures["simulated"] else ""
    print(f"{held}; losses {figures['losses']}, found again {figures['found_again']}{mark}")
    errors, paths = figures["errors"], {"track": "live", "trajectory": "in hindsight"}
    if means := [f"{errors[name]['mean_m']:.2f} m {when}" for name, when in paths.items() if name in errors]:
        print(f"Mean error while in view: {', '.join(means)}")
    if dropped := sum(count for reasons in figures["dropped"].values() for count in reasons.values()):
        print(f"Dropped {dropped:,} message{'s' * (dropped > 1)}; the report says why")
    print(f"Report: {folder / 'report.html'}")
