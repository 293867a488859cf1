"""Measures Millrace beside OpenVINO, stock ONNX Runtime and a Python consumer loop, in interleaved runs.

Usage: python3 tools/benchmark.py [--parts PART,...] [OPTION...] MODEL...

It installs the peers in target/benchmark-venv. Each part takes the models that suit it:
  graph    the bare graph, with and without Millrace's rewrites (every model)
  int8     the quantised graph against the peers' FP32 (models of a picture task; needs --calibrate)
  detect   the whole task from a JPEG, square and as a 16:9 rectangle (YOLO models; needs --picture)
  job      Kafka to Kafka, exactly-once, against a plain loop and a Python consumer (YOLO in ONNX; needs --picture)
  batch    the Flink job batched against unbatched (models under 0.1 GFLOP)
  cameras  clips to events, Kafka to Kafka, against PyAV, OpenVINO and ByteTrack (YOLO; needs --video)
  formats  one network in several formats against the first, its makers' own ONNX file (only when asked for)
"""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import quiet  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "target" / "benchmark-venv"
PARTS = ["graph", "int8", "detect", "job", "batch", "cameras", "formats"]
# The version of ONNX Runtime is the one in pom.xml.
PACKAGES = ["onnxruntime==1.28.0", "numpy", "opencv-python-headless", "confluent-kafka", "matplotlib", "psutil"]
PACKAGES += ["av", "scipy", "defusedxml", "pyyaml", "requests", "tqdm"]
# Installed without their dependencies, which report usage, are very large, or bring a second OpenCV.
BARE_PACKAGES = ["openvino", "ncnn", "pnnx", "supervision==0.27.0"]


def enter_peers_environment() -> None:
    """Starts this script again inside the peers' virtual environment, which it makes if need be."""
    python, installed = PEERS / "bin" / "python", PEERS / "installed"
    if not installed.exists() or installed.read_text().split() != PACKAGES + BARE_PACKAGES:
        print(f"Installing the peers in {PEERS} ...", file=sys.stderr)
        venv.create(PEERS, with_pip=True, clear=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", *BARE_PACKAGES], check=True)
        installed.write_text("\n".join(PACKAGES + BARE_PACKAGES))
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    os.execv(python, [str(python), __file__, *sys.argv[1:]])


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", metavar="MODEL", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--parts", type=lambda text: text.split(","), default=PARTS[:-1])
    parser.add_argument("--picture", type=Path, help="a photograph, which is scaled to 640 pixels")
    parser.add_argument("--calibrate", type=Path, help="a folder of pictures")
    parser.add_argument("--video", type=Path, action="append", default=[], help="a fixed camera's recording")
    parser.add_argument("--clips", type=int, default=5, help="the clips of a round that get full runs (default: 5)")
    parser.add_argument("--seconds", type=float, default=20, help="how long each comparison runs (default: 20)")
    parser.add_argument("--slots", type=int, default=1, help="the job's parallelism: 1, 2 or 4 (default: 1)")
    parser.add_argument("--write", action="store_true", help="put the rows into docs/performance.md and its plot")
    parser.add_argument("--classpath", help="Millrace's classes, in place of the launcher's build")
    args = parser.parse_args()
    for part in args.parts:
        if part not in PARTS:
            parser.error(f"there is no part '{part}'")
    for path in [*args.models, args.picture, args.calibrate, *args.video]:
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    return args


def main() -> None:
    args = parse()
    if Path(sys.prefix).resolve() != PEERS.resolve():
        enter_peers_environment()
    from speed import cameras, engines, kafka_jobs, report
    from speed.contestants import Millrace

    if not args.classpath:
        subprocess.run([ROOT / "millrace", "--version"], check=True, stdout=sys.stderr)
    classpath = args.classpath or str(ROOT / "cli" / "target" / "millrace-cli.jar")
    parts = [engines.graph, engines.int8, engines.detect, kafka_jobs.job, kafka_jobs.batch]
    parts += [cameras.cameras, engines.formats]
    rows: list[report.Row] = []
    with tempfile.TemporaryDirectory() as folder, Millrace(classpath, Path(folder)) as millrace:
        models = [millrace.describe(path) for path in args.models]
        for name in args.parts:
            found = list(parts[PARTS.index(name)](millrace, models, args))
            if not found:
                print(f"Skipped '{name}': no model suits it, or an option that it needs is missing.", file=sys.stderr)
            rows += found
            if found and args.write:
                report.write(found, ROOT / "docs")
    print(report.table(rows))


if __name__ == "__main__":
    main()
