package io.millrace.engine.task.classify;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import io.millrace.engine.internal.task.CentreCrop;
import java.util.Optional;

/** timm's models, whose {@code config.json} has a {@code pretrained_cfg}. */
final class TimmClassifier implements ClassifierFamily {
    @Override
    public String name() {
        return "timm";
    }

    @Override
    public boolean isShownBy(Model model) {
        return config(model).isObject();
    }

    @Override
    public boolean worksWithoutMetadata() {
        return false;
    }

    @Override
    public Preprocessing preprocessing(Model model) {
        JsonNode config = config(model);
        JsonNode size = config.path("input_size");
        try {
            if (!config.path("crop_mode").asText("center").matches("center|squash")) {
                throw new IllegalArgumentException("the crop_mode " + config.path("crop_mode") + " is not supported");
            }
            Preprocessing usual = Preprocessing.of(
                            size.path(2).asInt(224), size.path(1).asInt(224), Fit.CROP, ChannelOrder.RGB)
                    .withInterpolation(
                            interpolation(config.path("interpolation").asText("bicubic")));
            return config.has("mean")
                    ? usual.withMean(levels(config.path("mean"))).withScale(levels(config.path("std")))
                    : usual.withImageNetStatistics();
        } catch (IllegalArgumentException e) {
            throw model.refusal("the pretrained_cfg in its config.json cannot be used: " + e.getMessage());
        }
    }

    @Override
    public CentreCrop crop(Model model) {
        JsonNode config = config(model);
        double share = config.path("crop_pct").asDouble(ImageNetClassifier.CROP_SHARE);
        return new CentreCrop(share, share, !config.path("crop_mode").asText().equals("squash"), false);
    }

    @Override
    public Optional<String> misfit(Model model, ClassScores scores) {
        JsonNode config = HubConfig.model(model);
        boolean features = config.path("num_classes").asInt() != scores.count()
                && config.path("num_features").asInt() == scores.count();
        return features
                ? Optional.of("by its config.json, the " + scores.count()
                        + " values that it gives are features, not class scores")
                : Optional.empty();
    }

    private static JsonNode config(Model model) {
        return HubConfig.model(model).path("pretrained_cfg");
    }

    private static Interpolation interpolation(String name) {
        return switch (name) {
            case "nearest" -> Interpolation.NEAREST;
            case "bilinear" -> Interpolation.ANTIALIASED_BILINEAR;
            case "bicubic" -> Interpolation.ANTIALIASED_BICUBIC;
            case "lanczos" -> Interpolation.ANTIALIASED_LANCZOS;
            default -> throw new IllegalArgumentException("the interpolation '" + name + "' is not supported");
        };
    }

    private static double[] levels(JsonNode fractions) {
        return fractions
                .valueStream()
                .mapToDouble(value -> 255 * value.asDouble(Double.NaN))
                .toArray();
    }
}
