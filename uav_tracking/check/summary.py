"""What `uav-tracking check` prints."""

import textwrap
from collections.abc import Sequence

from uav_tracking.check.inspection import Verdict
from uav_tracking.check.timing import Timing

WIDTH = 110


def streams_table(verdict: Verdict) -> str:
    rows = [
        (
            role,
            topic,
            f"{measure.count:,}",
            "" if measure.rate is None else f"{measure.rate:.1f} Hz",
            "" if measure.lag is None else _seconds(measure.lag),
        )
        for role, (topic, measure) in verdict.streams.items()
    ]
    return (
        _table(("Input", "Topic", "Messages", "Rate", "Stamp to arrival"), rows, 2) if rows else "No input was found."
    )


def timing_table(timing: Timing) -> str:
    shares = timing.shares
    rows = [(name, f"{shares[name]:.1%}", _seconds(stage.longest)) for name, stage in timing.stages.items()]
    rows.append(("all", f"{sum(shares.values()):.1%}", ""))
    table = _table(("Stage", "Share of one core", "Longest call"), rows, 1)
    return f"CPU on this computer, over {timing.flown:.0f} s of {timing.source}:\n\n{table}"


def findings(verdict: Verdict) -> str:
    lines = [_paragraph("Note: ", note) for note in verdict.notes]
    lines += [_paragraph("Fault: ", fault) for fault in verdict.faults]
    count = len(verdict.faults)
    return "\n".join([*lines, f"{count} fault{'s' * (count > 1)}." if count else "No fault found."])


def _seconds(seconds: float) -> str:
    return f"{round(seconds * 1000)} ms" if abs(seconds) < 10 else f"{seconds:,.0f} s"


def _paragraph(label: str, text: str) -> str:
    if "\n" in text:
        return label + text
    return textwrap.fill(label + text, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if number < text_columns else cell.rjust(width)
            for number, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in (head, *rows)
    )
