"""The report's text and tables. All of it is escaped here; the scripts draw only numbers."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from uav_tracking.geolocation.parameters import RigParameters
from uav_tracking.parameters import declarations

SCRIPTS = ("data.js", "map.js", "charts.js", "player.js")
STAGES = {
    "direct": "Direct",
    "ekf": "EKF",
    "lwr": "EKF + LWR",
    "bezier": "EKF + LWR + Bézier",
    "track": "Live (track.csv)",
    "trajectory": "In hindsight (trajectory.csv)",
}
NO_TRUTH = "Replay with <code>--truth FILE</code> to see each stage's error."
NO_OVERLAP = "The truth covers no time at which the target was in view."
Figures = Mapping[str, Any]


def write_report(path: Path, figures: Figures, series: Mapping[str, Any]) -> None:
    def asset(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    page = Template(asset("page.html")).substitute(
        title=escape(figures["flight"]),
        badges=_badges(figures),
        answer=_answer(figures),
        cards=_cards(figures),
        notices=_notices(figures),
        error_title="Error" if figures["errors"] else "Uncertainty",
        stages=_stages(figures),
        calibration=_calibration(figures),
        dropped=_dropped(figures),
        sources=_sources(figures),
        style=asset("style.css"),
        series=json.dumps(series, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(asset, SCRIPTS)),
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _badges(figures: Figures) -> str:
    simulated = '<span class="badge simulated">Simulated</span>' if figures["simulated"] else ""
    return f'{simulated}<span class="badge">{escape(figures["method"])} method</span>'


def _answer(figures: Figures) -> str:
    if not figures["counts"]["track_rows"]:
        return "No vehicle was located."
    losses, found = figures["losses"], figures["found_again"]
    text = f"The target was in view for {figures['in_view']:.0%} of {_duration(sum(figures['seconds'].values()))}"
    if track := figures["errors"].get("track"):
        text += f", with a mean error of {track['mean_m']:.1f} m"
    if not losses:
        return f"{text}. It was never lost."
    again = "found again" + " each time" * (losses > 1) if found >= losses else "was still lost at the end"
    return f"{text}. It was lost {({1: 'once', 2: 'twice'}).get(losses, f'{losses} times')}, and {again}."


def _cards(figures: Figures) -> str:
    errors, seconds, calibration = figures["errors"], figures["seconds"], figures["calibration"]
    cards = [("In view", f"{figures['in_view']:.0%}", f"{_duration(seconds['tracking'])} of tracking")]
    for name, label in (("track", "Live error"), ("trajectory", "Error in hindsight")):
        if name in errors:
            cards.append((label, f"{errors[name]['mean_m']:.1f} m", f"mean; 95% under {errors[name]['p95_m']:.1f} m"))
    if not errors and figures["sigma_m"] is not None:
        cards.append(("Uncertainty", f"{figures['sigma_m']:.1f} m", "median σ, as claimed live"))
    cards.append(("Losses", str(figures["losses"]), f"longest unseen: {_duration(figures['longest_unseen_s'])}"))
    if figures["vehicles"] > 1:
        cards.append(("Vehicles followed", str(figures["vehicles"]), "one after another"))
    if _is_calibrated(figures):
        mount = sum(entry["value"] ** 2 for name, entry in calibration.items() if name.startswith("mount_")) ** 0.5
        delay = calibration["camera_delay"]
        note = f"± {delay['sigma'] * 1000:.0f} ms; mount {mount:.1f}° askew"
        cards.append(("Camera delay", f"{delay['value'] * 1000:.0f} ms", note))
    html = "".join(f"<div><dt>{label}</dt><dd>{value}</dd><dd>{note}</dd></div>" for label, value, note in cards)
    return re.sub(r"(?<=\d) (?=(m|ms|s|min)\b)", "\N{NO-BREAK SPACE}", html)


def _notices(figures: Figures) -> str:
    notices = [("warning", "Warning", warning) for warning in figures["warnings"]]
    if figures["simulated"]:
        notices.append(("note", "Note", figures["simulated"]))
    return "".join(f'<p class="{kind}"><b>{label}</b> {escape(text)}</p>' for kind, label, text in notices)


def _stages(figures: Figures) -> str:
    if not figures["errors"]:
        return f'<p class="aside">{NO_OVERLAP if "truth" in figures["sources"] else NO_TRUTH}</p>'
    rows = [
        (
            STAGES[name],
            *(f"{error[key]:.2f}" for key in ("east_m", "north_m", "mean_m", "p95_m")),
            f"{error['inside_95']:.0%}" if "inside_95" in error else "–",
        )
        for name, error in figures["errors"].items()
    ]
    header = ("Stage", "East", "North", "Distance", "95% under", "Inside its 95% ellipse")
    note = "Mean absolute error in metres, while the target was in view."
    if figures["method"] != "paper":
        note += (
            " The first four rows are the paper's steps on this run's fixes, which are already calibrated; for the "
            "paper's own result, use <code>--method paper</code>."
        )
    return f'{_table(header, rows, "numbers")}<p class="aside">{note}</p>'


def _calibration(figures: Figures) -> str:
    if not _is_calibrated(figures):
        return (
            '<p class="aside">Nothing was calibrated in flight. The default method does that once it has a target.</p>'
        )
    declared = {name: declaration for name, declaration, _ in declarations(RigParameters())}
    rows = []
    for name, entry in figures["calibration"].items():
        unit = declared[name].unit
        digits, unit = 3 if unit == "s" else 2, unit if unit == "°" else f" {unit}"
        rows.append(
            (
                f"<code>rig.{name}</code><small>{escape(declared[name].meaning)}</small>",
                f"{entry['value']:+.{digits}f}{unit}",
                f"± {entry['sigma']:.{digits}f}{unit}",
                f'<svg class="spark" data-name="{name}" role="img" aria-label="How it settled"></svg>',
            )
        )
    return _table(("Parameter", "Value", "σ", "Over time"), rows, "numbers") + (
        '<p class="aside">To start the next flight calibrated, copy <code>calibration.yaml</code> into its parameters, '
        "or give it as the last <code>--config</code>. A band (2σ) that stays wide means that this flight did not show "
        "that value.</p>"
    )


def _dropped(figures: Figures) -> str:
    rows = [
        (escape(stage), escape(reason), f"{count:,}")
        for stage, reasons in figures["dropped"].items()
        for reason, count in sorted(reasons.items(), key=lambda item: -item[1])
    ]
    return _table(("By", "Why", "Messages"), rows, "counts") if rows else '<p class="aside">Nothing was dropped.</p>'


def _sources(figures: Figures) -> str:
    rows = [(escape(role), f"<code>{escape(name)}</code>") for role, name in figures["sources"].items()]
    rows += [(name.replace("_", " "), f"{count:,}") for name, count in figures["counts"].items()]
    return _table((), rows, "plain")


def _is_calibrated(figures: Figures) -> bool:
    return figures["method"] != "paper" and "camera_delay" in figures["calibration"]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> str:
    head = f"<thead><tr><th>{'</th><th>'.join(header)}</th></tr></thead>" if header else ""
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<div class="scroll"><table class="{kind}">{head}<tbody>{body}</tbody></table></div>'


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{seconds:.1f} s" if seconds < 9.95 else f"{rest} s" if not minutes else f"{minutes} min {rest} s"
