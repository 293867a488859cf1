package io.millrace.engine.image;

import static java.util.Objects.requireNonNullElse;

import io.millrace.engine.Model;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads what a model's input says of the picture that it takes. */
final class PictureInput {
    private final Model model;
    private final TensorSpec spec;

    PictureInput(Model model) {
        List<TensorSpec> candidates = model.inputs().stream()
                .filter(input -> input.rank() == 4 || input.rank() < 0)
                .toList();
        if (candidates.size() != 1) {
            throw model.refusal("it must take one picture, as an input with four axes, but takes " + model.inputs());
        }
        this.model = model;
        this.spec = candidates.get(0);
    }

    TensorSpec spec() {
        return spec;
    }

    Preprocessing adapt(Preprocessing defaults, Preprocessing.Overrides overrides) {
        if (length(0) > 1) {
            throw model.refusal(
                    "it takes " + length(0) + " pictures at once; export it with a batch of 1, or a dynamic one");
        }
        Layout layout = requireNonNullElse(overrides.layout, layout(defaults.layout));
        long fixedWidth = length(layout.axis('W'));
        long fixedHeight = length(layout.axis('H'));
        int width = requireNonNullElse(overrides.width, fixedWidth > 0 ? (int) fixedWidth : defaults.width());
        int height = requireNonNullElse(overrides.height, fixedHeight > 0 ? (int) fixedHeight : defaults.height());
        // Set for an input that is declared as an image, which the graph then scales for itself.
        String declared = model.metadata().get(ImportedModel.RAW_PIXELS);
        ChannelOrder usual =
                declared == null ? defaults.channelOrder : ChannelOrder.valueOf(declared.toUpperCase(Locale.ROOT));
        ChannelOrder order =
                requireNonNullElse(overrides.channelOrder, length(layout.axis('C')) == 1 ? ChannelOrder.GREY : usual);
        long[] shape = layout.shape(order.count(), height, width);
        if (!spec.accepts(shape)) {
            throw model.refusal("it takes " + spec + ", but a " + width + " x " + height + " " + order + " picture in "
                    + layout + " is " + Arrays.toString(shape));
        }
        boolean raw = declared != null || !spec.type().isFloating();
        if (!spec.type().isFloating() && (overrides.mean != null || overrides.scale != null)) {
            throw model.refusal("it takes whole numbers (" + spec + "), so no mean or scale can be set");
        }
        if (order == ChannelOrder.GREY && (isPerChannel(overrides.mean) || isPerChannel(overrides.scale))) {
            throw model.refusal("it takes one channel (" + spec + "), so its mean and scale are one number each");
        }
        try {
            return new Preprocessing(
                    width,
                    height,
                    fit(defaults.fit(), overrides.fit, fixedWidth > 0 || fixedHeight > 0),
                    order,
                    layout,
                    requireNonNullElse(
                            overrides.mean,
                            raw ? new double[] {spec.type() == DataType.INT8 ? 128 : 0} : defaults.mean),
                    requireNonNullElse(overrides.scale, raw ? new double[] {1} : defaults.scale),
                    spec.type(),
                    defaults.interpolation);
        } catch (IllegalArgumentException e) {
            throw model.refusal("it takes " + spec + ", but " + e.getMessage());
        }
    }

    private static boolean isPerChannel(double @Nullable [] values) {
        return values != null && values.length > 1;
    }

    /** If the model has a fixed size, a fit of varying size is replaced by the closest fixed one. */
    private Fit fit(Fit usual, @Nullable Fit asked, boolean fixedSize) {
        Fit fit = requireNonNullElse(asked, usual);
        if (!fixedSize || !fit.varies()) {
            return fit;
        }
        if (asked != null) {
            throw model.refusal(
                    "the fit '" + asked.name().toLowerCase(Locale.ROOT).replace('_', '-')
                            + "' needs a model that takes any size, but this one takes " + spec);
        }
        return fit == Fit.RECTANGLE ? Fit.LETTERBOX : Fit.STRETCH;
    }

    private Layout layout(Layout usual) {
        boolean first = length(1) == 1 || length(1) == 3;
        boolean last = length(3) == 1 || length(3) == 3;
        if (first == last) {
            return usual;
        }
        return first ? Layout.NCHW : Layout.NHWC;
    }

    private long length(int axis) {
        return spec.rank() < 0 ? -1 : spec.shape()[axis];
    }
}
