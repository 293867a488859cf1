package io.millrace.engine.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What a Transformers image processor does to a picture, read from {@code preprocessor_config.json}. */
public final class ImageProcessor {
    /** The processors for which a bare number as the size means the shorter side. For the others it is a square. */
    private static final Pattern BY_SHORTER_SIDE =
            Pattern.compile("(?i)convnext|resnet|regnet|cvt|clip|bit|dinov2|mobile|levit|poolformer|detr|yolos");

    private static final int USUAL_SIDE = 224;
    private static final double USUAL_CROP_SHARE = 0.875;

    /** From this size on, ConvNeXt's processor stretches the picture and crops nothing. */
    private static final int CONVNEXT_STRETCH_SIDE = 384;

    private final Model model;
    private final JsonNode config;
    private final String kind;

    public ImageProcessor(Model model) {
        this.model = model;
        config = HubConfig.preprocessor(model);
        kind = config.path("image_processor_type")
                .asText(config.path("feature_extractor_type")
                        .asText(HubConfig.model(model).path("model_type").asText()))
                .toLowerCase(Locale.ROOT);
    }

    /** Whether the resize keeps the picture's proportions. */
    public boolean keepsRatio() {
        JsonNode size = config.path("size");
        boolean shorterSide = size.has("shortest_edge")
                || (size.isNumber()
                        && (config.has("max_size")
                                || BY_SHORTER_SIDE.matcher(kind).lookingAt()));
        return shorterSide && !(kind.startsWith("convnext") && side(size, "width") >= CONVNEXT_STRETCH_SIDE);
    }

    /** The pixels and their size after any crop, or a {@link ModelException}. */
    public Preprocessing preprocessing() {
        JsonNode size = config.path(crops() ? "crop_size" : "size");
        boolean flips = config.path("do_flip_channel_order").asBoolean(kind.startsWith("mobilevit"));
        double white = config.path("do_rescale").asBoolean(true)
                ? 1 / config.path("rescale_factor").asDouble(1.0 / 255)
                : 1;
        // RT-DETR's processor lists a mean and a deviation, and does not apply them unless it is told to.
        boolean normalises = config.path("do_normalize").asBoolean(config.has("image_mean") && !kind.startsWith("rt"));
        double offset = config.path("rescale_offset").asBoolean() ? 1 : 0;
        // EfficientNet's divides by the deviation twice.
        int divisions = config.path("include_top").asBoolean() ? 2 : 1;
        try {
            if (size.isObject() && !size.hasNonNull("height") && !size.hasNonNull("shortest_edge")) {
                throw new IllegalArgumentException("the size " + size + " is not supported");
            }
            if (config.hasNonNull("pad_size") && config.path("do_pad").asBoolean(true) && !padsNothing()) {
                throw new IllegalArgumentException("padding to a pad_size is not supported");
            }
            return Preprocessing.of(
                            side(size, "width"),
                            side(size, "height"),
                            crops() || keepsRatio() ? Fit.CROP : Fit.STRETCH,
                            flips ? ChannelOrder.BGR : ChannelOrder.RGB)
                    .withInterpolation(interpolation())
                    .withMean(channels("image_mean", normalises, 0)
                            .map(mean -> (mean + offset) * white)
                            .toArray())
                    .withScale(channels("image_std", normalises, 1)
                            .map(std -> Math.pow(std, divisions) * white)
                            .toArray());
        } catch (IllegalArgumentException e) {
            throw unusable(e);
        }
    }

    /** The pixels of a processor that keeps the proportions and the whole picture, as a detector's does. */
    public Preprocessing uncropped(int usualLongestEdge) {
        Preprocessing square = preprocessing();
        int longestEdge = config.path("size")
                .path("longest_edge")
                .asInt(config.path("max_size").asInt(usualLongestEdge));
        try {
            return square.withSize(longestEdge, Math.min(square.height(), longestEdge))
                    .withFit(Fit.SHORTEST_EDGE);
        } catch (IllegalArgumentException e) {
            throw unusable(e);
        }
    }

    public CentreCrop crop() {
        JsonNode size = config.path("size");
        JsonNode crop = config.path("crop_size");
        if (config.has("crop_pct") || kind.matches("convnext.*|levit.*")) {
            double share = config.path("crop_pct").asDouble(USUAL_CROP_SHARE);
            return new CentreCrop(share, share, keepsRatio(), true);
        }
        return crops()
                ? new CentreCrop(
                        (double) side(crop, "width") / side(size, "width"),
                        (double) side(crop, "height") / side(size, "height"),
                        keepsRatio(),
                        true)
                : new CentreCrop(1, 1, true, true);
    }

    private ModelException unusable(IllegalArgumentException cause) {
        return model.refusal("its preprocessor_config.json cannot be used: " + cause.getMessage());
    }

    private boolean padsNothing() {
        return config.path("pad_size").equals(config.path("size"));
    }

    private boolean crops() {
        return config.hasNonNull("crop_size") && config.path("do_center_crop").asBoolean(true);
    }

    /** By Pillow's numbers. */
    private Interpolation interpolation() {
        return switch (config.path("resample").asInt(2)) {
            case 0 -> Interpolation.NEAREST;
            case 1 -> Interpolation.ANTIALIASED_LANCZOS;
            case 2 -> Interpolation.ANTIALIASED_BILINEAR;
            case 3 -> Interpolation.ANTIALIASED_BICUBIC;
            default -> throw new IllegalArgumentException("resample " + config.path("resample") + " is not supported");
        };
    }

    private DoubleStream channels(String key, boolean normalises, double otherwise) {
        JsonNode values = config.path(key);
        return normalises
                ? (values.isArray() ? values.valueStream() : Stream.of(values))
                        .mapToDouble(value -> value.asDouble(0.5))
                : DoubleStream.of(otherwise);
    }

    private static int side(JsonNode size, String name) {
        if (size.isArray()) {
            return size.path(name.equals("height") ? 0 : size.size() - 1).asInt(USUAL_SIDE);
        }
        return size.asInt(size.path(name).asInt(size.path("shortest_edge").asInt(USUAL_SIDE)));
    }
}
