"""Cases of shapes, indexing and resampling."""

import itertools
from typing import Any

import numpy as np
import openvino.opset13 as ops

from openvino_ir.case import Cases, f, given, op, random, values, x


def shapes() -> Cases:
    yield "Broadcast", op("Broadcast", x(3, 1), [2, 3, 2])
    yield "Broadcast bidirectional", op("Broadcast", x(3, 1), [1, 2], mode="bidirectional")
    yield "Broadcast explicit", op("Broadcast", x(3), [2, 3, 3], [1], mode="explicit")
    yield "Broadcast constant", op("Add", x(1), op("Broadcast", f(2), [37]))
    yield "Concat", op("Concat", x(2, 1), x(2, 3), values(2, 2), axis=-1)
    for mode in ["constant", "edge", "reflect", "symmetric"]:
        yield f"Pad {mode}", op("Pad", x(3, 4), [2, 0], [1, 3], *[f(0.5)] * (mode == "constant"), pad_mode=mode)
    yield "Pad negative", op("Pad", x(3, 4), [-1, 1], [1, -2], f(0), pad_mode="constant")
    yield "Range", op("Range", 1, given(np.int32(8)), 3, output_type="f32")
    yield "Reshape zero", op("Reshape", x(2, 3, 4, free=(0,)), [0, -1, 2], special_zero=True)
    yield "Reshape empty", ops.shape_of(op("Reshape", x(2, 0, free=(1,)), [0, 5], special_zero=False))
    for free in [(), (0, 2)]:
        source = x(2, 3, 4, free=free)
        turned = op("Gather", ops.shape_of(source, "i32"), [2, 0, 1], 0)
        yield f"Reshape by ShapeOf {free}", op("Reshape", source, turned, special_zero=False)
    yield "Split", op("Split", x(2, 6), -1, num_splits=3)
    yield "VariadicSplit", op("VariadicSplit", x(2, 6, free=(1,)), 1, [1, -1, 2])
    yield "Squeeze", op("Squeeze", x(1, 2, 1, 1), [0, -1])
    yield "Squeeze all", op("Squeeze", x(1, 2, 1))
    yield "Unsqueeze", op("Unsqueeze", x(2, 3), [-1, 1])
    for repeats in [[2], [2, 1, 2]]:
        yield f"Tile {repeats}", op("Tile", x(2, 3), repeats)
    yield "Transpose", op("Transpose", x(2, 3, 4), op("Add", [0, 1, -1], [1]))
    yield "Transpose reversed", op("Transpose", x(2, 3, 4), np.zeros(0, int))
    for mode in ["blocks_first", "depth_first"]:
        yield f"DepthToSpace {mode}", op("DepthToSpace", x(1, 8, 2, 1), block_size=2, mode=mode)
        yield f"SpaceToDepth {mode}", op("SpaceToDepth", x(1, 3, 2, 4), block_size=2, mode=mode)
    yield "ShuffleChannels", op("ShuffleChannels", x(1, 6, 2), axis=1, group=2)
    yield "SpaceToBatch", op("SpaceToBatch", x(2, 3, 4, 2), [1, 2, 3, 1], [0, 1, 0, 0], [0, 0, 2, 0])
    yield "BatchToSpace", op("BatchToSpace", x(12, 2, 2, 1), [1, 2, 3, 1], [0, 1, 0, 0], [0, 0, 2, 0])
    yield "Eye", op("Eye", given(np.int32(3)), np.int32(4), np.int32(1), output_type="f32")
    yield "Eye batch", op("Eye", given(np.int32(3)), np.int32(2), np.int32(-1), np.int32([2]), output_type="i32")


def indexing() -> Cases:
    yield "Gather", op("Gather", x(2, 4, 2), given(np.array([[3, -1], [0, 1]], np.int32)), 1)
    for axis in [1, 2]:
        yield (
            f"Gather batches {axis}",
            op("Gather", x(2, 3, 4, 2), random.integers(0, 3, (2, 2, 3)), axis, batch_dims=1),
        )
    yield "GatherElements", op("GatherElements", x(2, 3), [[2, 0], [1, 1]], axis=1)
    yield "GatherND", op("GatherND", x(2, 3, 2), [[[2], [0]], [[1], [1]]], batch_dims=1)
    for axis in [0, -1]:
        yield f"OneHot {axis}", op("OneHot", given([[0, 2, 5]]), 3, f(2), f(-1), axis=axis, opset=1)
    yield "ReverseSequence", op("ReverseSequence", x(4, 2, 3), [2, 4, 1], batch_axis=2, seq_axis=0)
    yield "Roll", op("Roll", x(3, 4), [-1, 6], [0, -1])
    for reduction in ["none", "sum", "prod", "min", "max"]:
        yield (
            f"ScatterElementsUpdate {reduction}",
            op("ScatterElementsUpdate", x(2, 3), [[2, 0], [1, 2]], x(2, 2), 1, reduction=reduction),
        )
    yield "ScatterNDUpdate", op("ScatterNDUpdate", x(3, 2), [[2], [0]], x(2, 2), opset=4)
    yield "ScatterUpdate", op("ScatterUpdate", x(2, 4, 2), [[3], [1]], x(2, 2, 1, 2), 1)
    yield "Slice", op("Slice", x(4, 5), [-1, 1], [-9, 9], [-2, 2], [1, 0])
    yield "Slice leading", op("Slice", x(4, 5), given([1]), [3], [1])
    new = None
    slices: list[tuple[Any, ...]] = [
        np.s_[1:, ::-1],
        np.s_[-1, 3:0:-2],
        np.s_[new, ..., 1, new, :-1],
        np.s_[0, ..., -2],
        np.s_[:, -2::-1, :2:-1],
    ]
    for number, items in enumerate(slices):
        ranges = [item if isinstance(item, slice) else slice(item if isinstance(item, int) else 0, 0) for item in items]
        yield (
            f"StridedSlice {number}",
            op(
                "StridedSlice",
                x(3, 4, 5),
                [item.start or 0 for item in ranges],
                [item.stop or 0 for item in ranges],
                [item.step or 1 for item in ranges],
                begin_mask=[int(item.start is None) for item in ranges],
                end_mask=[int(item.stop is None) for item in ranges],
                new_axis_mask=[int(item is None) for item in items],
                shrink_axis_mask=[int(isinstance(item, int)) for item in items],
                ellipsis_mask=[int(item is ...) for item in items],
            ),
        )
    yield (
        "OneHot from the end",
        op("OneHot", given([[-1, 2, -3]]), 3, f(2), f(-1), axis=1, negative_indices_mode="normalize"),
    )
    yield "Reverse", op("Reverse", x(2, 3, 4), [0, 2], mode="index", opset=1)
    yield "Reverse by mask", op("Reverse", x(2, 3, 4), [False, True, True], mode="mask", opset=1)
    yield "Select signed bytes", op("Select", given([True, False]), given(np.int8([-7, 3])), np.int8([5, -128]))


def spectra() -> Cases:
    for kind in ["DFT", "IDFT"]:
        yield kind, op(kind, x(2, 5, 2), [-1])
        yield f"{kind} of two axes", op(kind, x(3, 2, 5, 2), [2, 0], [4, 7])
    # OpenVINO's real transforms over two axes that are resized give garbage, so none is resized.
    yield "IRDFT", op("IRDFT", x(2, 5, 2), [-1], [9])
    yield "IRDFT of two axes", op("IRDFT", x(3, 2, 5, 2), [0, 2])
    yield "RDFT", op("RDFT", x(8), [0])
    yield "RDFT of two axes", op("RDFT", x(3, 2, 6, free=(2,)), [0, -1])
    yield "STFT", op("STFT", x(2, 40, free=(1,)), values(16), 16, 8, transpose_frames=True)
    yield "STFT with a short window", op("STFT", x(30), values(7), 10, 3, transpose_frames=False)


def resampling() -> Cases:
    def resize(source: Any, target: Any, axes: Any = (2, 3), **attributes: Any) -> Any:
        way = "scales" if np.asarray(target).dtype == np.float32 else "sizes"
        unpadded = {"pads_begin": [0] * 4, "pads_end": [0] * 4}
        return op(
            "Interpolate", source, target, *[axes] * bool(axes), shape_calculation_mode=way, **unpadded | attributes
        )

    coordinates = ["half_pixel", "pytorch_half_pixel", "asymmetric", "tf_half_pixel_for_nn", "align_corners"]
    for mode, way in itertools.product(["nearest", "linear", "linear_onnx", "cubic"], coordinates):
        yield f"Interpolate {mode} {way}", resize(x(1, 1, 5, 4), [3, 7], mode=mode, coordinate_transformation_mode=way)
    for rounding in ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"]:
        yield (
            f"Interpolate {rounding}",
            resize(
                x(1, 1, 6, 3),
                [4, 6],
                mode="nearest",
                nearest_mode=rounding,
                coordinate_transformation_mode="asymmetric",
            ),
        )
    for mode in ["linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow"]:
        yield f"Interpolate {mode} antialias", resize(x(1, 1, 9, 7), [4, 3], mode=mode, antialias=True, cube_coeff=-0.5)
        yield f"Interpolate {mode} antialias mixed", resize(x(1, 1, 9, 3), [4, 5], mode=mode, antialias=True)
    for mode in ["nearest", "linear", "cubic", "bilinear_pillow"]:
        yield f"Interpolate {mode} channels last", resize(x(1, 3, 3, 2), [5, 4], (1, 2), mode=mode)
    yield "Interpolate scales", resize(x(1, 1, 5, 4, free=(0, 2)), f([1.5, 0.8]), mode="linear_onnx")
    yield "Interpolate inexact scales", resize(x(1, 1, 3, 10), f([1.3333333, 0.7]), mode="linear_onnx")
    yield "Interpolate all axes", resize(x(1, 2, 2, 3), [1, 2, 4, 5], (), mode="linear_onnx")
    yield (
        "Interpolate padded",
        resize(x(1, 1, 3, 3), f([2, 2]), mode="linear", pads_begin=[0, 0, 1, 0], pads_end=[0, 0, 0, 2]),
    )
    yield (
        "Interpolate 1D",
        resize(x(1, 2, 4, free=(2,)), f([3]), (2,), mode="linear_onnx", pads_begin=[0], pads_end=[0]),
    )
    for way in ["sizes", "scales"]:
        yield (
            f"Interpolate opset4 {way}",
            op(
                "Interpolate",
                x(1, 1, 3, 3),
                [7, 4],
                f([2.5, 1.5]),
                [2, 3],
                mode="linear",
                shape_calculation_mode=way,
                opset=4,
            ),
        )
    for mode, corners in itertools.product(["nearest", "linear", "cubic"], [True, False]):
        yield (
            f"Interpolate opset1 {mode} {corners}",
            op("Interpolate", x(1, 1, 5, 4), [3, 7], axes=[2, 3], mode=mode, align_corners=corners, opset=1),
        )
    yield (
        "Interpolate opset1 channels last",
        op("Interpolate", x(1, 3, 3, 2), [5, 4], axes=[1, 2], mode="linear", align_corners=False, opset=1),
    )
    for mode, padding in zip(["bilinear", "bicubic", "nearest"], ["zeros", "border", "reflection"], strict=True):
        yield (
            f"GridSample {mode}",
            op(
                "GridSample",
                x(1, 2, 3, 4),
                x(1, 3, 3, 2, low=-1.3, high=1.3),
                mode=mode,
                padding_mode=padding,
                align_corners=mode == "bicubic",
            ),
        )
    for aligned in ["asymmetric", "half_pixel_for_nn", "half_pixel"]:
        regions = given(f([[1, 2, 7, 9], [0, 0, 5, 4]]))
        yield (
            f"ROIAlign {aligned}",
            op(
                "ROIAlign",
                x(2, 1, 6, 6),
                regions,
                [1, 0],
                pooled_h=2,
                pooled_w=3,
                sampling_ratio=2,
                spatial_scale=0.5,
                mode="avg",
                aligned_mode=aligned,
            ),
        )
