package io.millrace.engine.task.anomaly;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Preprocessing;
import java.io.IOException;
import java.util.stream.Stream;

/** Reads the list of steps that anomalib 0.5 to 0.7 write under {@code transform}, in Albumentations' notation. */
final class Albumentations {
    private final Model model;
    private int width;
    private int height;
    private Box crop = InputTransform.WHOLE;
    private double[] mean = {0};
    private double[] scale = {1};

    private Albumentations(Model model) {
        this.model = model;
    }

    static InputTransform read(Model model, String json) {
        try {
            return new Albumentations(model)
                    .transform(new ObjectMapper().readTree(json).at("/transform/transforms"));
        } catch (IOException | IllegalArgumentException e) {
            String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw model.refusal("the 'transform' in its metadata cannot be used: " + reason);
        }
    }

    private InputTransform transform(JsonNode steps) {
        steps.forEach(this::apply);
        if (width == 0) {
            throw new IllegalArgumentException("it has no Resize step");
        }
        Preprocessing how =
                InputTransform.stretched(width, height).withMean(mean).withScale(scale);
        if (!Preprocessing.pictureInput(model).accepts(how.shape())) {
            throw new IllegalArgumentException(
                    "it gives " + width + " x " + height + " pixels, but the model takes " + model.inputs());
        }
        return new InputTransform(how, crop, InputTransform.WHOLE, 0);
    }

    private void apply(JsonNode step) {
        String name = step.path("__class_fullname__").asText().replaceAll(".*\\.", "");
        switch (name) {
            case "Resize" -> takeSize(step);
            case "CenterCrop" -> crop(step);
            case "Normalize" -> {
                double white = step.path("max_pixel_value").asDouble(255);
                mean = times(step.path("mean"), white);
                scale = times(step.path("std"), white);
            }
            case "ToFloat" -> scale = new double[] {step.path("max_value").asDouble(255)};
            case "ToTensorV2" -> {}
            default ->
                throw new IllegalArgumentException(
                        "the step '" + name + "' is none of Resize, CenterCrop, Normalize and ToFloat");
        }
    }

    private void crop(JsonNode step) {
        int oldWidth = width;
        int oldHeight = height;
        takeSize(step);
        if (width > oldWidth || height > oldHeight) {
            throw new IllegalArgumentException("its CenterCrop must follow a Resize that is at least as large");
        }
        int left = (oldWidth - width) / 2;
        int top = (oldHeight - height) / 2;
        crop = new Box(left, top, left + width, top + height)
                .scaled(1.0 / oldWidth, 1.0 / oldHeight)
                .within(crop);
    }

    private void takeSize(JsonNode step) {
        width = step.path("width").asInt();
        height = step.path("height").asInt();
    }

    private static double[] times(JsonNode numbers, double factor) {
        return (numbers.isArray() ? numbers.valueStream() : Stream.of(numbers))
                .mapToDouble(number -> number.asDouble(Double.NaN) * factor)
                .toArray();
    }
}
