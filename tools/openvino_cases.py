"""Writes the test cases of the OpenVINO IR reader: small graphs, with what OpenVINO's CPU runtime answers.

Usage: python tools/openvino_cases.py
Needs the `openvino` package, installed with `--no-deps` so that `openvino-telemetry` stays out.
"""

import gzip
import io
import tarfile
import tempfile
from pathlib import Path

import quiet  # noqa: F401

from openvino_ir.boxes import detection
from openvino_ir.case import files, seed
from openvino_ir.elementwise import activations, arithmetic, types
from openvino_ir.layers import convolutions, normalization, pooling, reductions
from openvino_ir.sequences import control_flow, recurrences
from openvino_ir.tensors import indexing, resampling, shapes, spectra

FIXTURE = Path(__file__).parent.parent / "engine/src/test/resources/openvino/cases.tar.gz"
GROUPS = [
    activations,
    arithmetic,
    types,
    convolutions,
    pooling,
    normalization,
    reductions,
    shapes,
    indexing,
    resampling,
    recurrences,
    control_flow,
    detection,
    spectra,
]


def main() -> None:
    FIXTURE.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        gzip.GzipFile(FIXTURE, "wb", mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for group in GROUPS:
            seed(group.__name__)
            for name, end in group():
                for file, content in files(end, Path(scratch)).items():
                    entry = tarfile.TarInfo(f"{name}/{file}")
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main()
