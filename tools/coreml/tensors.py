"""Cases of the operators that move or sample elements."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch.nn.functional as F
from coremltools.converters.mil import Builder as mb

from coreml.case import IOS18, T, case, ints, pairs, random, reals


def shapes() -> None:
    x, y, at = reals(2, 3, 4), reals(2, 3, 4), ints([1, 0], [0, 0])
    no, yes = False, True
    case(
        "shapes",
        [x, y],
        lambda x, y: [
            mb.reshape(x=x, shape=[0, -1, 2]),
            mb.reshape(x=x, shape=[-1, 0]),
            mb.flatten2d(x=x, axis=2),
            mb.squeeze(x=mb.expand_dims(x=x, axes=[0, -1])),
            mb.squeeze(x=mb.expand_dims(x=x, axes=[0, 2]), axes=[2]),
            mb.transpose(x=x, perm=[-1, 0, 1]),
            mb.tile(x=x, reps=[1, 2, 1]),
            mb.stack(values=(x, y), axis=-1),
            [
                mb.pad(x=x, pad=[1, 0, 2, 1], mode=mode, constant_val=3.0)
                for mode in ("constant", "reflect", "replicate")
            ],
            mb.concat(values=(x, y), axis=1),
            mb.split(x=x, num_splits=2, axis=-1),
            mb.split(x=x, split_sizes=[1, 2], axis=1),
            mb.reverse(x=x, axes=[0, -1]),
            mb.reverse(x=x),
            mb.band_part(x=x, lower=1, upper=0),
            mb.fill_like(ref_tensor=x, value=2.0),
            mb.slice_by_index(x=x, begin=[0, 2, -1], end=[1, 0, 0], stride=[1, -1, -2], end_mask=[no, no, yes]),
            mb.slice_by_index(
                x=x, begin=[1, -1, 2], end=[0, 0, 3], begin_mask=[yes, no, yes], squeeze_mask=[yes, yes, no]
            ),
            mb.slice_by_size(x=x, begin=[0, 1, 1], size=[-1, 1, 2]),
        ],
    )

    def computed(x: Any) -> Any:
        shape = mb.shape(x=x)
        n = mb.gather(x=shape, indices=2)
        return [
            shape,
            mb.reshape(x=x, shape=mb.concat(values=(n, -1), axis=0)),
            mb.fill(shape=shape, value=1.5),
            mb.range_1d(start=1, end=n, step=2),
            mb.slice_by_index(x=x, begin=[0, 0, 1], end=mb.sub(x=shape, y=1)),
            mb.pad(x=x, pad=mb.concat(values=(0, 1, 0, 0, n, 0), axis=0)),
            mb.slice_by_size(x=x, begin=[0, -2, 0], size=[1, 2, -1]),
        ]

    case(
        "computed_shapes",
        [x],
        computed,
        [
            ints(2, 3, 4),
            x.reshape(4, -1),
            x * 0 + 1.5,
            ints(1, 3),
            x[:1, :2, 1:3],
            np.pad(x, ((0, 1), (0, 0), (4, 0))),
            x[:1, 1:],
        ],
        free=True,
    )
    along, updated = random.integers(0, 3, (2, 2, 4)).astype(np.int32), x.copy()
    updated[1, :, ::2] = y[0, :, :2]
    pairs(
        "picking",
        [x],
        (partial(mb.gather, indices=at, axis=1), x[:, at]),
        (partial(mb.gather, indices=at, axis=1, batch_dims=1), np.stack([x[0, at[0]], x[1, at[1]]])),
        (partial(mb.gather, indices=at, axis=2, batch_dims=1), np.stack([x[0][:, at[0]], x[1][:, at[1]]])),
        (
            partial(mb.reverse_sequence, lengths=[1, 4], seq_axis=2),
            np.stack([x[0], x[1, :, ::-1]]),
        ),
        (partial(mb.gather_along_axis, indices=along, axis=1), np.take_along_axis(x, along, 1)),
        (
            lambda x: mb.reshape_like(x=x, ref_tensors=(x, x), begins=(2, 0), ends=(0, 2), end_masks=(yes, no)),
            x.reshape(4, 2, 3),
        ),
        (lambda x: mb.concat(values=(x, y), axis=1, interleave=True), np.stack([x, y], 2).reshape(2, 6, 4)),
        (partial(mb.gather_nd, indices=at), x[at[:, 0], at[:, 1]]),
        (partial(mb.sliding_windows, axis=2, size=2, stride=2), T(x).unfold(2, 2, 2)),
        (partial(mb.reverse_sequence, lengths=[2, 3], seq_axis=1), np.stack([x[0, [1, 0, 2]], x[1, ::-1]])),
        (lambda x: mb.non_zero(x=mb.relu(x=x)), np.argwhere(x > 0)),
        (
            partial(
                mb.slice_update,
                update=y[0, :, :2],
                begin=[1, 0, 0],
                end=[2, 3, 4],
                stride=[1, 1, 2],
                squeeze_mask=[yes, no, no],
            ),
            updated,
        ),
        opset=IOS18,
    )
    modes = dict(
        update=lambda _, new: new,
        add=np.add,
        sub=np.subtract,
        mul=np.multiply,
        div=np.divide,
        max=np.maximum,
        min=np.minimum,
    )
    spots = ints([1, 2], [0, 0])
    scattered = x.copy()
    scattered[[1, 0], [2, 0]] += y[0, :2]
    case(
        "scattering",
        [x],
        lambda x: [
            [mb.scatter(data=x, indices=[2, 0, 1], updates=y, axis=1, mode=mode) for mode in modes],
            mb.scatter_along_axis(data=x, indices=along, updates=y[:, :2], axis=1),
            mb.scatter_nd(data=x, indices=spots, updates=y[0, :2]),
        ],
        [
            [mode(x, y[:, [1, 2, 0]]) for mode in modes.values()],
            T(x).scatter_add(1, T(along).long(), T(y[:, :2])),
            scattered,
        ],
    )
    case(
        "one_hot",
        [at],
        lambda x: [
            mb.one_hot(indices=x, one_hot_vector_size=3),
            mb.one_hot(indices=x, one_hot_vector_size=3, axis=0, on_value=5.0, off_value=-1.0),
        ],
        [np.eye(3)[at], np.eye(3)[:, at] * 6 - 1],
    )


def pictures() -> None:
    x = reals(1, 8, 4, 6)
    blocks = T(x).reshape(1, 8, 2, 2, 3, 2)
    batched = F.pad(T(x), (0, 2, 1, 1)).reshape(8, 3, 2, 4, 2).permute(2, 4, 0, 1, 3).reshape(4, 8, 3, 4)
    to_batch = partial(mb.space_to_batch, block_shape=[2, 2], paddings=[[1, 1], [0, 2]])
    pairs(
        "blocks",
        [x],
        (partial(mb.crop, crop_height=[1, 0], crop_width=[2, 1]), x[..., 1:, 2:-1]),
        (partial(mb.pixel_shuffle, upscale_factor=2), F.pixel_shuffle(T(x), 2)),
        (partial(mb.pixel_unshuffle, downscale_factor=np.uint32(2)), F.pixel_unshuffle(T(x), 2)),
        (partial(mb.space_to_depth, block_size=2), blocks.permute(0, 3, 5, 1, 2, 4).reshape(1, 32, 2, 3)),
        (
            partial(mb.depth_to_space, block_size=2),
            T(x).reshape(2, 2, 2, 4, 6).permute(2, 3, 0, 4, 1).reshape(1, 2, 8, 12),
        ),
        (to_batch, batched),
        (lambda x: mb.batch_to_space(x=to_batch(x=x), block_shape=[2, 2], crops=[[1, 1], [0, 2]]), x),
    )
    x = x[:, :2]

    def sampled(grid: Callable[[Any, int, int], Any], height: int, width: int) -> Any:
        """Linear interpolation at the positions that the operator's specification gives."""
        rows, columns = (
            [np.interp(grid(np.arange(m), n, m), np.arange(n), unit) for unit in np.eye(n)]
            for n, m in ((4, height), (6, width))
        )
        return np.array(rows).T @ x @ np.array(columns)

    grids = {
        "DEFAULT": lambda i, n, m: i * n / m,
        "STRICT_ALIGN_CORNERS": lambda i, n, m: i * (n - 1) / (m - 1),
        "ALIGN_CORNERS": lambda i, n, m: i * (n - 1) / (m - 1),
        "OFFSET_CORNERS": lambda i, n, m: (i + 0.5) * (n - 1) / m,
        "UNALIGN_CORNERS": lambda i, n, m: (i + 0.5) * n / m - 0.5,
    }
    size, factors = dict(target_size_height=7, target_size_width=5), dict(scale_factor_height=2, scale_factor_width=3)
    fractions = dict(scale_factor_height=1.8, scale_factor_width=0.9)
    for free in (False, True):
        pairs(
            f"resizing_{'free' if free else 'fixed'}",
            [x],
            *[
                (partial(mb.resize_bilinear, **size, sampling_mode=mode), sampled(grid, 7, 5))
                for mode, grid in grids.items()
            ],
            (partial(mb.resize_nearest_neighbor, **size), F.interpolate(T(x), (7, 5), mode="nearest-exact")),
            (partial(mb.upsample_nearest_neighbor, **factors), F.interpolate(T(x), (8, 18))),
            (partial(mb.upsample_nearest_neighbor, **fractions), F.interpolate(T(x), (7, 5))),
            (
                partial(mb.upsample_bilinear, **factors),
                F.interpolate(T(x), (8, 18), mode="bilinear", align_corners=True),
            ),
            (
                partial(mb.upsample_bilinear, **fractions, align_corners=False),
                F.interpolate(T(x), (7, 5), mode="bilinear"),
            ),
            (
                partial(mb.upsample_bilinear, **factors, align_corners=False, half_pixel_centers=False),
                sampled(grids["DEFAULT"], 8, 18),
            ),
            (partial(mb.resize, shape=[9, 0, 5], resized_dims=np.uint32(2)), sampled(grids["DEFAULT"], 4, 5)),
            (
                partial(mb.resize, shape=[12], resized_dims=np.uint32(1), interpolation_mode="NEAREST_NEIGHBOR"),
                x.repeat(2, 3),
            ),
            free=free,
        )
    grid = reals(1, 3, 3, 2, low=-1.3, high=1.3)
    resample = partial(mb.resample, coordinates=grid, padding_value=0.0, coordinates_mode="normalized_minus_one_to_one")
    pairs(
        "resampling",
        [x],
        *[
            (
                partial(resample, sampling_mode=mode, padding_mode=padding, align_corners=corners),
                F.grid_sample(T(x), T(grid), mode, padding.replace("constant", "zeros"), corners),
            )
            for mode, padding, corners in (
                ("bilinear", "constant", False),
                ("nearest", "border", True),
                ("bilinear", "reflection", True),
            )
        ],
        (
            partial(
                resample,
                coordinates=(grid + 1) / 2,
                coordinates_mode="normalized_zero_to_one",
                sampling_mode="bilinear",
                padding_mode="border",
                align_corners=False,
            ),
            F.grid_sample(T(x), T(grid), "bilinear", "border", False),
        ),
    )
