package io.millrace.engine.internal.pass.match;

import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.TensorSpec;

/**
 * The spatial axes of an NCHW or NHWC picture input.
 *
 * @param first the height's axis; the width's is the next
 */
public record PictureAxes(int first, long height, long width) {
    public static PictureAxes of(TensorSpec picture) {
        long[] shape = picture.shape();
        if (shape.length != 4) {
            throw new ModelException("the input " + picture + " is no batch of pictures");
        }
        int first = shape[3] < shape[1] ? 1 : 2;
        return new PictureAxes(first, shape[first], shape[first + 1]);
    }

    /** A feature map's stride in input pixels, or 0 if its size does not divide the picture's evenly. */
    public long strideOf(TensorSpec map) {
        long[] shape = map.shape();
        long stride = map.isFixed() && shape.length == 4 && shape[2] > 0 ? height / shape[2] : 0;
        return stride > 0 && stride * shape[2] == height && stride * shape[3] == width ? stride : 0;
    }
}
