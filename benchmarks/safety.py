"""200 seeded flights in which everything around the safety gate misbehaves. A few of them are also a test."""

import math
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from support.hostile_flight import FAULTS, LIMITS, STEP, HostileFlight, Verdict

FLIGHTS = 200


def fly(seed: int) -> Verdict:
    return HostileFlight(seed).fly()


def main() -> int:
    with ProcessPoolExecutor() as pool:
        verdicts = list(pool.map(fly, range(FLIGHTS)))
    groups = [[verdict for verdict in verdicts if verdict.planner == planner] for planner in ("real", "reckless")]
    counts = [sum((verdict.counts for verdict in group), Counter()) for group in groups]

    def row(title: str, limit: str, cells: list[str]) -> None:
        print(f"| {title} | {limit} | " + " | ".join(cells) + " |")

    def least(title: str, limit: str, name: str) -> None:
        row(title, limit, [f"{min(verdict.least.get(name, math.inf) for verdict in group):.1f}" for group in groups])

    def most(title: str, limit: str, name: str) -> None:
        row(title, limit, [f"{max(verdict.most.get(name, -math.inf) for verdict in group):.1f}" for group in groups])

    def share(title: str, name: str) -> None:
        row(title, "", [f"{count[name] / count['steps in Offboard']:.2%}" for count in counts])

    print("| | Limit | Our planner | Reckless planner |\n|---|---|---|---|")
    row("Flights", "", [str(len(group)) for group in groups])
    row("Hours in Offboard", "", [f"{count['steps in Offboard'] * STEP / 3600:.1f}" for count in counts])
    row("Faults begun in Offboard", "", [str(sum(count[fault] for fault in FAULTS)) for count in counts])
    share("Time with the target outside the fence", "steps with the target outside")
    row("**Flights with a limit broken**", "0", [str(sum(bool(v.broken()) for v in group)) for group in groups])
    row("**Commands while disabled**", "0", [str(count["unasked commands"]) for count in counts])
    for who in ("setpoint", "aircraft"):
        least(f"Least distance inside the fence, {who}, m", "0", f"{who} clearance")
        least(f"Least height, {who}, m", f"{LIMITS.floor:g}", f"{who} height")
        most(f"Greatest height, {who}, m", f"{LIMITS.ceiling:g}", f"{who} height")
    least("Least distance from a setpoint to the target, m", f"{LIMITS.stand_off:g}", "setpoint to target")
    share("Time with the aircraft itself within the stand-off", "steps within the stand-off")
    most(f"Steepest bank for {LIMITS.max_bank_deg:g}° commanded, gusts included, °", "", "aircraft bank")
    least("Least distance inside the fence in PX4's Hold, m", "", "failsafe clearance")
    broken = {seed: verdict.broken() for seed, verdict in enumerate(verdicts) if verdict.broken()}
    if broken:
        print(f"\nBroken, by seed: {broken}")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main())
