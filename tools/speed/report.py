"""The table, and the manual's copy of it with a plot."""

import json
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median, quantiles

import matplotlib
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ms: float
    against_ms: float
    quartiles: Sequence[float]
    share_of_peak: float
    notes: Sequence[str]
    machine: str
    # The ratio against `--optimize none`.
    gain: float = 0
    # Whether the times are the processor's for a second of video.
    cameras: bool = False

    @staticmethod
    def of(
        work: str,
        ours: list[float],
        against: str,
        theirs: list[float],
        at_peak: float = 0,
        notes: Sequence[str] = (),
        gain: float = 0,
        cameras: bool = False,
    ) -> "Row":
        """From the seconds in each round of one race, and those of the direct arithmetic at the machine's peak."""
        low, _, high = quantiles([other / own for own, other in zip(ours, theirs, strict=True)], method="inclusive")
        ms, against_ms = round(1000 * median(ours), 3), round(1000 * median(theirs), 3)
        return Row(
            work,
            against,
            ms,
            against_ms,
            (round(low, 2), round(high, 2)),
            round(at_peak / median(ours), 2),
            notes,
            hardware(),
            round(gain, 2),
            cameras,
        )

    @property
    def ratio(self) -> float:
        return self.against_ms / self.ms

    @property
    def spread(self) -> str:
        return f"{self.quartiles[0]:.2f} to {self.quartiles[1]:.2f}"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = ", ".join(flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if flag in text.split())
    return (
        f"{name[1] if name else platform.machine()} ({features}), {os.cpu_count()} logical CPUs; "
        f"ONNX Runtime {version('onnxruntime')}, OpenVINO {version('openvino')}."
    )


def headline(rows: list[Row]) -> str:
    lines = [
        "| Cameras per core, at 5 frames a second | Millrace | Python | Ratio | Interquartile range |",
        "|---|--:|--:|--:|--:|",
    ]
    for row in rows:
        cells = [row.work, f"{1000 / row.ms:.1f}", f"{1000 / row.against_ms:.1f}", f"**{row.ratio:.2f}**", row.spread]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) if rows else ""


def timings(rows: list[Row]) -> str:
    lines = [
        "| Work | ms | Against | ms | Ratio | Interquartile range | Rewrites | Of peak |",
        "|---|--:|---|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        cells = [row.work, f"{row.ms:.2f}", row.against, f"{row.against_ms:.2f}", f"**{row.ratio:.2f}**", row.spread]
        cells += [f"{row.gain:.2f}" if row.gain else "", f"{row.share_of_peak:.0%}" if row.share_of_peak else ""]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) if rows else ""


def table(rows: list[Row]) -> str:
    """A section for each machine, of which the one with the latest row comes first."""
    parts = []
    for machine in dict.fromkeys(row.machine for row in reversed(rows)):
        own = [row for row in rows if row.machine == machine]
        parts += [
            f"On {machine}",
            headline([row for row in own if row.cameras]),
            timings([row for row in own if not row.cameras]),
            "\n".join(f"- {note}." for row in own for note in row.notes),
        ]
    return "\n\n".join(filter(None, parts))


def plot(rows: list[Row], file: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "millrace"})
    figure = Figure(figsize=(9, 0.8 + 0.42 * len(rows)), layout="constrained")
    axes = figure.subplots()
    places = range(len(rows))
    axes.barh(places, [row.ratio for row in rows], color=["#4c9fd6" if row.ratio >= 1 else "#e0a040" for row in rows])
    axes.hlines(places, [row.quartiles[0] for row in rows], [row.quartiles[1] for row in rows], color="black")
    axes.axvline(1, color="grey", linestyle="--")
    axes.set_yticks(places, [f"{row.work}\nagainst {row.against}" for row in rows], fontsize=8)
    axes.invert_yaxis()
    axes.set_xlabel("Times as fast: ratio of medians, and the interquartile range of the rounds")
    figure.savefig(file, metadata={"Date": None})


def write(rows: list[Row], docs: Path) -> None:
    """Replaces the manual's rows for the same work and machine, so that the parts can be run one at a time."""
    store, page = docs / "performance.json", docs / "performance.md"
    earlier = [Row(**row) for row in json.loads(store.read_text())] if store.exists() else []
    replaced = {(new.machine, new.work) for new in rows}
    rows = [row for row in earlier if (row.machine, row.work) not in replaced] + rows
    store.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")
    plot([row for row in rows if row.machine == hardware()], docs / "performance.svg")
    results = f"\n\n{table(rows)}\n\n![The ratios on the first machine](performance.svg)\n\n"
    before, _, rest = page.read_text().partition("<!-- results -->")
    page.write_text(f"{before}<!-- results -->{results}<!-- end -->{rest.partition('<!-- end -->')[2]}")
