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

    @staticmethod
    def of(
        work: str, ours: list[float], against: str, theirs: list[float], at_peak: float = 0, notes: Sequence[str] = ()
    ) -> "Row":
        """From the seconds in each round of one race, and those of the direct arithmetic at the machine's peak."""
        low, _, high = quantiles([other / own for own, other in zip(ours, theirs, strict=True)], method="inclusive")
        ms, against_ms = round(1000 * median(ours), 3), round(1000 * median(theirs), 3)
        return Row(
            work, against, ms, against_ms, (round(low, 2), round(high, 2)), round(at_peak / median(ours), 2), notes
        )

    @property
    def ratio(self) -> float:
        return self.against_ms / self.ms


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = ", ".join(flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if flag in text.split())
    return (
        f"{name[1] if name else platform.machine()} ({features}), {os.cpu_count()} logical CPUs; "
        f"ONNX Runtime {version('onnxruntime')}, OpenVINO {version('openvino')}."
    )


def table(rows: list[Row]) -> str:
    lines = ["| Work | ms | Against | ms | Ratio | Interquartile range | Of peak |", "|---|--:|---|--:|--:|--:|--:|"]
    for row in rows:
        spread = f"{row.quartiles[0]:.2f} to {row.quartiles[1]:.2f}"
        share = f"{row.share_of_peak:.0%}" if row.share_of_peak else ""
        cells = [row.work, f"{row.ms:.2f}", row.against, f"{row.against_ms:.2f}", f"**{row.ratio:.2f}**", spread, share]
        lines.append(f"| {' | '.join(cells)} |")
    notes = [f"- {note}." for row in rows for note in row.notes]
    return "\n\n".join(part for part in ("\n".join(lines), "\n".join(notes), f"Measured on {hardware()}") if part)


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
    """Replaces the manual's rows for the same work, so that the parts can be run one at a time."""
    store, page = docs / "performance.json", docs / "performance.md"
    earlier = [Row(**row) for row in json.loads(store.read_text())] if store.exists() else []
    rows = [row for row in earlier if row.work not in {new.work for new in rows}] + rows
    store.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")
    plot(rows, docs / "performance.svg")
    results = f"\n\n{table(rows)}\n\n![The ratios of the table](performance.svg)\n\n"
    before, _, rest = page.read_text().partition("<!-- results -->")
    page.write_text(f"{before}<!-- results -->{results}<!-- end -->{rest.partition('<!-- end -->')[2]}")
