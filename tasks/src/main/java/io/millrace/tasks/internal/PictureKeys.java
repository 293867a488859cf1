package io.millrace.tasks.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Layout;
import io.millrace.engine.image.Preprocessing;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** The keys that the picture tasks share: the model's family, and changes to how that family prepares pixels. */
final class PictureKeys {
    static final String FROM_FAMILY = "the family's";

    static final Setting<String> FAMILY = Setting.optional(
            "family",
            ValueType.TEXT,
            "recognised",
            "How the model is fed and read. It is needed only where the model cannot be recognised.");

    private static final Setting<List<Integer>> SIZE = Setting.optional(
            "preprocess.size",
            ValueType.wholeNumber(1).list().where("a side, or [width, height]", sides -> sides.size() <= 2),
            "the model's",
            "The input's size in pixels, for a model that takes any.");
    private static final Setting<Fit> FIT = Setting.optional(
            "preprocess.fit", ValueType.oneOf(Fit.class), FROM_FAMILY, "How a picture is brought to that size.");
    private static final Setting<ChannelOrder> CHANNEL_ORDER = Setting.optional(
            "preprocess.channel-order", ValueType.oneOf(ChannelOrder.class), FROM_FAMILY, "The order of the colours.");
    private static final Setting<Layout> LAYOUT = Setting.optional(
            "preprocess.layout", ValueType.oneOf(Layout.class), "the model's", "The order of the input's axes.");
    private static final Setting<List<Double>> MEAN = Setting.optional(
            "preprocess.mean",
            ValueType.number().list(),
            FROM_FAMILY,
            "Taken from each pixel value of 0 to 255: one number, or one for each channel.");
    private static final Setting<List<Double>> SCALE = Setting.optional(
            "preprocess.scale",
            ValueType.number().list(),
            FROM_FAMILY,
            "Divides what is left, so that 255 gives 0 to 1: one number, or one for each channel.");

    static final List<Setting<?>> ALL = List.of(FAMILY, SIZE, FIT, CHANNEL_ORDER, LAYOUT, MEAN, SCALE);

    private PictureKeys() {}

    static Preprocessing.Overrides preprocessing(Settings settings) {
        AtomicReference<Preprocessing.Overrides> all = new AtomicReference<>(Preprocessing.Overrides.NONE);
        settings.give(SIZE, sides -> all.updateAndGet(now -> now.withSize(sides.get(0), sides.get(sides.size() - 1))));
        settings.give(FIT, fit -> all.updateAndGet(now -> now.withFit(fit)));
        settings.give(CHANNEL_ORDER, order -> all.updateAndGet(now -> now.withChannelOrder(order)));
        settings.give(LAYOUT, layout -> all.updateAndGet(now -> now.withLayout(layout)));
        settings.give(MEAN, mean -> all.updateAndGet(now -> now.withMean(unboxed(mean))));
        settings.give(SCALE, scale -> all.updateAndGet(now -> now.withScale(unboxed(scale))));
        return requireNonNull(all.get());
    }

    private static double[] unboxed(List<Double> numbers) {
        return numbers.stream().mapToDouble(Double::doubleValue).toArray();
    }
}
