package io.millrace.engine.image;

import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How a model wants its pixels. Each value is {@code (pixel - mean) / scale}, for pixels from 0 to 255. Each {@code
 * with} method returns a changed copy, or throws an {@link IllegalArgumentException} for what no model could take.
 *
 * <pre>{@code
 * Preprocessing how = Preprocessing.of(224, 224, Fit.CROP, ChannelOrder.RGB)
 *         .withImageNetStatistics()
 *         .forModel(model);
 * Tensor input = how.apply(Picture.decode(bytes, limits)).tensor();
 * }</pre>
 */
public final class Preprocessing implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MAX_SIDE = 8192;

    /** A model's input, and the way back from its pixels to the picture's. */
    public record Prepared(Tensor tensor, Placement placement) {}

    /** What a user sets in place of a family's own preprocessing. Start from {@link #NONE}. */
    public static final class Overrides implements Serializable {
        private static final long serialVersionUID = 1L;

        public static final Overrides NONE = new Overrides(null, null, null, null, null, null, null);

        final @Nullable Integer width;
        final @Nullable Integer height;
        final @Nullable Fit fit;
        final @Nullable ChannelOrder channelOrder;
        final @Nullable Layout layout;
        final double @Nullable [] mean;
        final double @Nullable [] scale;

        private Overrides(
                @Nullable Integer width,
                @Nullable Integer height,
                @Nullable Fit fit,
                @Nullable ChannelOrder channelOrder,
                @Nullable Layout layout,
                double @Nullable [] mean,
                double @Nullable [] scale) {
            this.width = width;
            this.height = height;
            this.fit = fit;
            this.channelOrder = channelOrder;
            this.layout = layout;
            this.mean = mean;
            this.scale = scale;
        }

        /** The input's size in pixels, for a model that takes any. */
        public Overrides withSize(int width, int height) {
            return new Overrides(side(width), side(height), fit, channelOrder, layout, mean, scale);
        }

        public Overrides withFit(Fit fit) {
            return new Overrides(width, height, fit, channelOrder, layout, mean, scale);
        }

        public Overrides withChannelOrder(ChannelOrder channelOrder) {
            return new Overrides(width, height, fit, channelOrder, layout, mean, scale);
        }

        public Overrides withLayout(Layout layout) {
            return new Overrides(width, height, fit, channelOrder, layout, mean, scale);
        }

        /** As {@link Preprocessing#withMean}. */
        public Overrides withMean(double... mean) {
            return new Overrides(width, height, fit, channelOrder, layout, perChannel("mean", mean), scale);
        }

        /** As {@link Preprocessing#withScale}. */
        public Overrides withScale(double... scale) {
            return new Overrides(width, height, fit, channelOrder, layout, mean, divisors(scale));
        }

        /**
         * Whether a size is set.
         *
         * @hidden
         */
        @Internal
        public boolean setsSize() {
            return width != null;
        }

        /**
         * The fit, if one is set.
         *
         * @hidden
         */
        @Internal
        public @Nullable Fit fit() {
            return fit;
        }
    }

    private final int width;
    private final int height;
    private final Fit fit;
    final ChannelOrder channelOrder;
    final Layout layout;
    final double[] mean;
    final double[] scale;
    private final DataType type;
    final Interpolation interpolation;

    Preprocessing(
            int width,
            int height,
            Fit fit,
            ChannelOrder channelOrder,
            Layout layout,
            double[] mean,
            double[] scale,
            DataType type,
            Interpolation interpolation) {
        this.width = side(width);
        this.height = side(height);
        this.fit = fit;
        this.channelOrder = channelOrder;
        this.layout = layout;
        this.mean = perChannel("mean", mean);
        this.scale = divisors(scale);
        this.type = type;
        this.interpolation = interpolation;
    }

    /** Raw pixels from 0 to 255, as {@code float32} in NCHW, resized as OpenCV does. */
    public static Preprocessing of(int width, int height, Fit fit, ChannelOrder channelOrder) {
        return new Preprocessing(
                width,
                height,
                fit,
                channelOrder,
                Layout.NCHW,
                new double[] {0},
                new double[] {1},
                DataType.FLOAT32,
                Interpolation.BILINEAR);
    }

    /** The model's one input with four axes, or a {@link ModelException}. */
    public static TensorSpec pictureInput(Model model) {
        return new PictureInput(model).spec();
    }

    /**
     * Whether {@link #forModel} would succeed.
     *
     * @hidden
     */
    @Internal
    public static boolean takesOnePicture(Model model) {
        try {
            Preprocessing unused = of(1, 1, Fit.STRETCH, ChannelOrder.RGB).forModel(model);
            return true;
        } catch (ModelException e) {
            return false;
        }
    }

    public Preprocessing withSize(int width, int height) {
        return new Preprocessing(width, height, fit, channelOrder, layout, mean, scale, type, interpolation);
    }

    public Preprocessing withFit(Fit fit) {
        return new Preprocessing(width, height, fit, channelOrder, layout, mean, scale, type, interpolation);
    }

    public Preprocessing withInterpolation(Interpolation interpolation) {
        return new Preprocessing(width, height, fit, channelOrder, layout, mean, scale, type, interpolation);
    }

    /** What is taken from each pixel: one number, or one for each channel in the model's order. */
    public Preprocessing withMean(double... mean) {
        return new Preprocessing(width, height, fit, channelOrder, layout, mean, scale, type, interpolation);
    }

    /** What divides the rest, so that 255 gives 0 to 1: one number, or one for each channel in the model's order. */
    public Preprocessing withScale(double... scale) {
        return new Preprocessing(width, height, fit, channelOrder, layout, mean, scale, type, interpolation);
    }

    /** ImageNet's mean and deviation, for RGB. */
    public Preprocessing withImageNetStatistics() {
        return withMean(0.485 * 255, 0.456 * 255, 0.406 * 255).withScale(0.229 * 255, 0.224 * 255, 0.225 * 255);
    }

    /**
     * These defaults, changed by what the model's picture input says of its size, layout and type. An input of
     * integers, or a Core ML image, takes raw pixels, less 128 if it is {@code int8}.
     *
     * @throws ModelException if the model takes no picture
     */
    public Preprocessing forModel(Model model) {
        return forModel(model, Overrides.NONE);
    }

    /**
     * The same, and then changed by the overrides.
     *
     * @throws ModelException if the model takes no picture, or not one that the overrides would make
     */
    public Preprocessing forModel(Model model, Overrides overrides) {
        return new PictureInput(model).adapt(this, overrides);
    }

    public int width() {
        return width;
    }

    public int height() {
        return height;
    }

    public Fit fit() {
        return fit;
    }

    /** The type of the tensor's elements. */
    public DataType type() {
        return type;
    }

    /** The shape of an input of the full size. */
    public long[] shape() {
        return layout.shape(channelOrder.count(), height, width);
    }

    public Prepared apply(Picture picture) {
        return apply(picture, picture.bounds());
    }

    /** Makes the input from a part of the picture. Where that reaches past an edge, the edge's pixels are repeated. */
    public Prepared apply(Picture picture, Box part) {
        if (!(part.area() > 0)) {
            throw new IllegalArgumentException(part + " has no area");
        }
        return apply(picture, Placement.of(fit, part, width, height));
    }

    /**
     * Where {@link #apply(Picture)} puts a picture.
     *
     * @hidden
     */
    @Internal
    public Placement place(Picture picture) {
        return Placement.of(fit, picture.bounds(), width, height);
    }

    /**
     * Makes the input that a placement describes.
     *
     * @hidden
     */
    @Internal
    public Prepared apply(Picture picture, Placement placement) {
        if (interpolation == Interpolation.BILINEAR) {
            return new Prepared(TensorWriter.write(picture, placement, this), placement);
        }
        Box target = placement.target();
        Picture resized = FilterResampler.resize(
                picture, placement.source(), (int) target.width(), (int) target.height(), interpolation);
        Placement copied = new Placement(placement.width(), placement.height(), resized.bounds(), target);
        return new Prepared(TensorWriter.write(resized, copied, this), placement);
    }

    /** Makes the input from {@link Picture#crop}, with a placement that leads back to the whole picture. */
    public Prepared applyToCrop(Picture picture, Box region) {
        Box crop = picture.cropBounds(region);
        Prepared prepared = apply(picture.crop(crop));
        Placement inCrop = prepared.placement();
        Box source = inCrop.source().shifted(crop.x1(), crop.y1());
        return new Prepared(prepared.tensor(), new Placement(inCrop.width(), inCrop.height(), source, inCrop.target()));
    }

    private static int side(int pixels) {
        if (pixels < 1 || pixels > MAX_SIDE) {
            throw new IllegalArgumentException(
                    "each side of the size must be from 1 to " + MAX_SIDE + ", not " + pixels);
        }
        return pixels;
    }

    private static double[] divisors(double[] scale) {
        if (Arrays.stream(scale).anyMatch(value -> value < 1)) {
            throw new IllegalArgumentException(
                    "the scale divides pixels from 0 to 255, so it must be at least 1 (255 gives 0 to 1), not "
                            + Arrays.toString(scale));
        }
        return perChannel("scale", scale);
    }

    private static double[] perChannel(String name, double[] values) {
        if ((values.length != 1 && values.length != 3) || !Arrays.stream(values).allMatch(Double::isFinite)) {
            throw new IllegalArgumentException(
                    "the " + name + " must be one number or three, not " + Arrays.toString(values));
        }
        return values.clone();
    }
}
