"""What is timed, and the race that interleaves it."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import ncnn
import numpy as np
import onnxruntime
import openvino
from openvino import opset13

# Runs a number of times, and gives the seconds for each.
Contestant = Callable[[int], float]

# The launcher's options, and enough threads for the plain loop.
JAVA = ["java", "-Djava.awt.headless=true", "-XX:+UseSerialGC", "-XX:MaxNewSize=96m"]
JAVA += ["-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"]
JAVA += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("util", "lang")]
FREE_LENGTH = 320
MIN_ROUNDS = 5


@dataclass(frozen=True)
class Model:
    path: Path
    format: str
    family: str
    flops: int
    quantised: bool
    arrays: dict[str, Any]
    npz: Path

    @property
    def name(self) -> str:
        return self.path.parent.name if self.path.stem == "model" else self.path.stem


class Millrace:
    """Millrace's commands, and one process that keeps engines warm between the rounds of a race."""

    def __init__(self, classpath: str, folder: Path) -> None:
        self.folder = folder
        self.command = [*JAVA, "-cp", classpath, "io.millrace.cli.Main"]
        worker = [*JAVA, "-cp", classpath, str(Path(__file__).with_name("Worker.java"))]
        self.process = subprocess.Popen(worker, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __enter__(self) -> "Millrace":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self.process.wait()

    def ask(self, do: str, **request: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"do": do, **request}, default=str), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise SystemExit(f"Millrace could not {do} {request.get('model', '')}")
        return json.loads(answer)

    def describe(self, path: Path) -> Model:
        facts = self.ask("describe", model=path)
        random, arrays = np.random.default_rng(0), {}
        for name, dtype, shape in facts["inputs"]:
            lengths = [length if length >= 0 else FREE_LENGTH if axis else 1 for axis, length in enumerate(shape)]
            arrays[name] = (random.random(lengths) * (255 if dtype == "uint8" else 1)).astype(dtype)
        npz = self.folder / f"input-{len(list(self.folder.iterdir()))}.npz"
        np.savez(npz, **arrays)
        return Model(path, facts["format"], facts["family"], facts["flops"], facts["quantised"], arrays, npz)

    def open(self, model: Path, record: Path, threads: int = 1, cpu: bool = True, **settings: str) -> Contestant:
        """A bare graph, or the detect task if a fit is given. Each thread has an engine of its own, as a slot has."""
        calls = [self.ask("open", model=model, input=record, **settings) for _ in range(threads)]
        return lambda repeats: self.ask("time", calls=calls, repeats=repeats, cpu=cpu) / repeats / threads


def timed(call: Callable[[], object]) -> Contestant:
    def run(repeats: int) -> float:
        start = time.process_time()
        for _ in range(repeats):
            call()
        return (time.process_time() - start) / repeats

    return run


def stock_session(model: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def openvino_request(model: Any) -> Any:
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    return openvino.Core().compile_model(model, "CPU", settings).create_infer_request()


def ncnn_call(model: Model) -> Callable[[], object] | None:
    """A run of the model in ncnn, if its converter takes the file and the answers are ONNX Runtime's."""
    if len(model.arrays) != 1 or model.quantised:
        return None
    (array,) = model.arrays.values()
    with tempfile.TemporaryDirectory() as folder:
        # The converter writes beside its input.
        shutil.copy(model.path, Path(folder) / "m.onnx")
        converter = distribution("pnnx").locate_file("pnnx/pnnx")
        command = [str(converter), "m.onnx", f"inputshape={list(array.shape)}".replace(" ", ""), "fp16=0"]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        net = ncnn.Net()
        net.opt.num_threads = 1
        net.opt.use_vulkan_compute = net.opt.use_bf16_storage = False
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
        if net.load_param(f"{folder}/m.ncnn.param") or net.load_model(f"{folder}/m.ncnn.bin"):
            return None
    picture = ncnn.Mat(array[0]).clone()

    def run() -> list[Any]:
        with net.create_extractor() as extractor:
            extractor.input("in0", picture)
            return [extractor.extract(name)[1] for name in sorted(net.output_names())]

    expected, actual = stock_session(model.path).run(None, model.arrays)[0].ravel(), np.array(run()[0]).ravel()
    same = expected.shape == actual.shape and np.linalg.norm(actual - expected) < 1e-3 * np.linalg.norm(expected)
    return run if same else None


def onnxruntime_call(model: Model) -> Callable[[], object]:
    session = stock_session(model.path)
    return lambda: session.run(None, model.arrays)


def openvino_call(model: Model) -> Callable[[], object]:
    network = openvino.Core().read_model(model.path)
    network.reshape({name: list(array.shape) for name, array in model.arrays.items()})
    request = openvino_request(network)
    return lambda: request.infer(model.arrays, share_inputs=True, share_outputs=True)


def peers(model: Model) -> dict[str, Contestant]:
    """The other runtimes that read the model's file, on one thread and at its own precision."""
    readers: dict[str, Callable[[Model], Callable[[], object] | None]] = {}
    if model.path.suffix == ".onnx":
        readers = {"ONNX Runtime": onnxruntime_call, "ncnn": ncnn_call}
    if model.path.suffix in (".onnx", ".xml"):
        readers["OpenVINO"] = openvino_call
    found = {}
    for name, reader in readers.items():
        try:
            if call := reader(model):
                found[name] = timed(call)
        except Exception as error:  # noqa: BLE001 - ONNX Runtime's errors have no narrower base
            print(f"{name} does not read {model.name}: {' '.join(str(error).split())[:200]}", file=sys.stderr)
    return found


def dense_work(channels: int = 128, side: int = 58) -> tuple[Contestant, int]:
    """Six unpadded 3x3 convolutions in OpenVINO, and their FLOPs: their rate stands for the machine's peak."""
    picture = np.ones((1, channels, side, side), np.float32)
    value = start = opset13.parameter(picture.shape, np.float32)
    flops = 0
    for _ in range(6):
        weights = np.full((channels, channels, 3, 3), 1 / 9 / channels, np.float32)
        value, side = opset13.convolution(value, weights, [1, 1], [0, 0], [0, 0], [1, 1]), side - 2
        flops += 2 * weights.size * side**2
    request = openvino_request(openvino.Model([value], [start]))
    return timed(lambda: request.infer([picture], share_inputs=True, share_outputs=True)), flops


def race(contestants: dict[str, Contestant], seconds: float, turn_seconds: float = 0.03) -> dict[str, list[float]]:
    """Warms each contestant up, and then gives them turns in a shuffled order, so that none keeps its neighbour."""
    repeats = {}
    for name, run in contestants.items():
        warm = time.monotonic() + seconds / 8
        each = run(2)
        while time.monotonic() < warm:
            each = run(max(1, round(turn_seconds / each)))
        repeats[name] = max(1, round(turn_seconds / each))
    times: dict[str, list[float]] = {name: [] for name in contestants}
    order, rounds, end = list(contestants), 0, time.monotonic() + seconds
    random = np.random.default_rng(0)
    while rounds < MIN_ROUNDS or time.monotonic() < end:
        random.shuffle(order)
        for name in order:
            times[name].append(contestants[name](repeats[name]))
        rounds += 1
    return times
