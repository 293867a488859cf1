package io.millrace.engine.internal.pass.match;

import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.TensorSpec;

/**
 * Where an input of four axes has a picture's height and width.
 *
 * @param first the axis of the height, which that of the width follows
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

    /** The pixels from one cell of a feature map to the next, or 0 if the map is no grid over the picture. */
    public long strideOf(TensorSpec map) {
        long[] shape = map.shape();
        long stride = map.isFixed() && shape.length == 4 && shape[2] > 0 ? height / shape[2] : 0;
        return stride > 0 && stride * shape[2] == height && stride * shape[3] == width ? stride : 0;
    }
}
