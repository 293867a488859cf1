package io.millrace.engine.task.pose;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.CentreCrop;
import io.millrace.engine.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** 6DRepNet, which gives two vectors that span a rotation, or the finished matrix. */
final class SixDRepNet implements HeadPoseFamily {
    @Override
    public String name() {
        return "6drepnet";
    }

    @Override
    public String expects() {
        return "[1, 6] or [1, 3, 3]";
    }

    @Override
    public Match match(Model model) {
        return matchByShape(model, List.of(new long[] {1, 6}, new long[] {1, 3, 3}));
    }

    @Override
    public Preprocessing preprocessing() {
        return Preprocessing.of(224, 224, Fit.CROP, ChannelOrder.RGB)
                .withInterpolation(Interpolation.ANTIALIASED_BILINEAR)
                .withImageNetStatistics();
    }

    @Override
    public double margin() {
        return 0.2;
    }

    /** Its makers widen each side by a part of the other side's length. */
    @Override
    public Box crop(Box face, double margin) {
        return Box.around(
                face.centreX(),
                face.centreY(),
                face.width() + 2 * margin * face.height(),
                face.height() + 2 * margin * face.width());
    }

    /** Its makers cut the crop to the picture's edges, and then take its centre square. */
    @Override
    public Tensor input(Preprocessing preprocessing, Picture picture, Box crop) {
        return CentreCrop.torchvision(1).apply(preprocessing, picture.crop(crop));
    }

    @Override
    public Orientation read(Map<String, Tensor> outputs) {
        Tensor output = outputs.values().iterator().next();
        double[] values = IntStream.range(0, output.count())
                .mapToDouble(output::getDouble)
                .toArray();
        Rotation rotation = values.length == 9
                ? new Rotation(Arrays.stream(values).boxed().toList())
                : Rotation.ofVectors(Arrays.copyOfRange(values, 0, 3), Arrays.copyOfRange(values, 3, 6));
        return new Orientation(rotation.angles(), rotation.elements());
    }
}
