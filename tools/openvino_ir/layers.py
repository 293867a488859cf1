"""Cases of convolutions, pooling, normalisation and reductions."""

import itertools

import numpy as np
import openvino.opset13 as ops

from openvino_ir.case import Cases, f, flags, given, op, values, window, x


def convolutions() -> Cases:
    uneven = window(strides=[2, 1], dilations=[1, 2], pads_begin=[1, 0], pads_end=[2, 1])
    yield "Convolution", op("Convolution", x(1, 2, 6, 5), values(3, 2, 3, 2), **uneven)
    yield "Convolution 1D", op("Convolution", x(1, 2, 7, free=(2,)), values(3, 2, 3), **window(1, dilations=[2]))
    yield "Convolution 3D", op("Convolution", x(1, 1, 3, 3, 3), values(2, 1, 2, 2, 2), **window(3))
    yield "GroupConvolution", op("GroupConvolution", x(1, 4, 6, 5), values(2, 3, 2, 3, 2), **uneven)
    padded = op("Pad", x(1, 2, 4, 4), [0, 0, 1, 0], [0, 0, 2, 1], f(0), pad_mode="constant")
    biased = op("Add", op("Convolution", padded, values(3, 2, 3, 3), **uneven), values(1, 3, 1, 1))
    yield "Convolution padded and biased", op("Relu", biased)
    yield (
        "Convolution plus a row",
        op("Add", op("Convolution", x(1, 2, 3, 3), values(3, 2, 1, 1), **window()), values(3)),
    )
    for pad, free in itertools.product(["same_upper", "same_lower", "valid"], [(), (2, 3)]):
        same = window(strides=[2, 1], auto_pad=pad, pads_begin=[1, 1])
        yield f"Convolution {pad} {free}", op("Convolution", x(1, 1, 6, 5, free=free), values(2, 1, 3, 2), **same)
    yield (
        "Convolution same dilated",
        op("Convolution", x(1, 1, 6, 5), values(2, 1, 3, 2), **uneven | {"auto_pad": "same_upper"}),
    )
    back = "ConvolutionBackpropData"
    yield back, op(back, x(1, 2, 3, 3), values(2, 3, 3, 2), **uneven, output_padding=[1, 0])
    upsampled = op(back, x(1, 2, 4, free=(2,)), values(2, 3, 4), **window(1, strides=[2], pads_begin=[1], pads_end=[1]))
    yield f"{back} 1D biased", op("Add", upsampled, values(1, 3, 1))
    yield f"Group{back}", op(f"Group{back}", x(1, 4, 3, 3), values(2, 2, 1, 3, 2), **uneven)
    for pad, shape in itertools.product(["explicit", "same_upper", "same_lower", "valid"], [[], [[6, 6]], [[7, 7]]]):
        doubling = window(strides=[2, 2], auto_pad=pad)
        yield f"{back} {pad} {shape}", op(back, x(1, 1, 3, 3), values(1, 1, 3, 2), *shape, **doubling)
    for pad, side in itertools.product(["explicit", "same_upper", "same_lower"], [5, 6]):
        source = x(1, 1, 3, 3, free=(0, 2, 3))
        size = given(np.int64([side, 7]))
        padded = window(strides=[2, 2], auto_pad=pad, pads_begin=[1, 0], output_padding=[0, 1])
        yield f"{back} {pad} to a computed {side}", op(back, source, values(1, 1, 3, 2), size, **padded)


def pooling() -> Cases:
    windows = {
        "plain": window(kernel=[3, 2], strides=[2, 2]),
        "padded": window(kernel=[3, 3], strides=[2, 2], pads_begin=[1, 0], pads_end=[1, 2]),
        "sparse": window(kernel=[2, 2], strides=[2, 2], pads_begin=[1, 1], pads_end=[1, 1]),
        "dilated": window(kernel=[2, 2], strides=[2, 2], dilations=[2, 1]),
    }
    for (name, shape), rounding in itertools.product(windows.items(), ["floor", "ceil", "ceil_torch"]):
        rounded = shape | {"rounding_type": rounding}
        # A window of padding alone has no maximum or mean to speak of, so each is made zero.
        yield f"MaxPool {name} {rounding}", op("Relu", op("MaxPool", x(1, 1, 6, 5), **rounded).output(0))
        for exclude in [True, False]:
            mean = op("AvgPool", x(1, 1, 6, 5), **rounded | {"exclude-pad": exclude})
            yield f"AvgPool {name} {rounding} {exclude}", op("Select", op("IsNaN", mean), f(0), mean)
    for pad, free in itertools.product(["same_upper", "same_lower", "valid"], [(), (2, 3)]):
        same = window(kernel=[3, 2], strides=[2, 2], auto_pad=pad, rounding_type="ceil")
        yield f"MaxPool {pad} {free}", op("MaxPool", x(1, 1, 6, 5, free=free), **same, opset=1)
        yield f"AvgPool {pad} {free}", op("AvgPool", x(1, 1, 6, 5, free=free), **same | {"exclude-pad": False}, opset=1)
    yield "AvgPool whole", op("AvgPool", x(1, 2, 3, 2), **windows["plain"] | {"exclude-pad": True})
    for size in [[1, 1], [3, 2], [5, 3]]:
        yield f"AdaptiveAvgPool {size}", op("AdaptiveAvgPool", x(1, 2, 5, 4), size)
        yield (
            f"AdaptiveMaxPool {size}",
            [op("AdaptiveMaxPool", x(1, 2, 5, 4), size, index_element_type="i32").output(0)],
        )
    yield "AdaptiveAvgPool free", op("AdaptiveAvgPool", x(1, 2, 5, 2, free=(0, 2, 3)), [3, 3])


def normalization() -> Cases:
    statistics = [values(3), values(3), values(3), values(3, low=0.5)]
    yield "BatchNormInference", op("BatchNormInference", x(2, 3, 2, 2), *statistics, epsilon=0.1)
    yield (
        "BatchNormInference opset1",
        op("BatchNormInference", *statistics[:2], x(2, 3, 2), *statistics[2:], epsilon=0.1, opset=1),
    )
    yield "GroupNormalization", op("GroupNormalization", x(2, 4, 2, 3), values(4), values(4), num_groups=2, epsilon=0.1)
    for axes in [[1], [2, 3]]:
        yield f"LRN {axes}", op("LRN", x(1, 4, 3, 3), axes, alpha=0.7, beta=0.75, bias=2.0, size=3)
    for axes, mode in itertools.product([[-1], [1, 2]], ["inside_sqrt", "outside_sqrt"]):
        yield f"MVN {axes} {mode}", op("MVN", x(2, 3, 4), axes, normalize_variance=True, eps=0.3, eps_mode=mode)
    yield "MVN mean only", op("MVN", x(2, 3, 4), [2], normalize_variance=False, eps=0.3, eps_mode="inside_sqrt")
    for across in [True, False]:
        yield (
            f"MVN opset2 {across}",
            op("MVN", x(1, 2, 2, 3), across_channels=across, normalize_variance=True, eps=0.3, opset=2),
        )
    for mode in ["add", "max"]:
        yield f"NormalizeL2 {mode}", op("NormalizeL2", x(1, 3, 2, 2), [1], eps=3.0, eps_mode=mode)


def reductions() -> Cases:
    for kind in ["L1", "L2", "Max", "Mean", "Min", "Prod", "Sum"]:
        yield f"Reduce{kind}", op(f"Reduce{kind}", x(2, 3, 2), [0, -1], keep_dims=kind < "Min")
    yield "ReduceSum no axes", op("ReduceSum", x(2, 3), np.zeros(0, int))
    for kind in ["And", "Or"]:
        yield f"ReduceLogical{kind}", op(f"ReduceLogical{kind}", flags(8, 2), 1)
    yield "CumSum", op("CumSum", x(2, 4), -1, exclusive=True, reverse=True)
    yield "NonZero", op("Broadcast", f(1), ops.shape_of(op("NonZero", flags(3, 4))))
    for mode, sort in [("max", "value"), ("min", "index")]:
        yield f"TopK {mode} {sort}", op("TopK", x(2, 6, 2), 3, axis=1, mode=mode, sort=sort)
