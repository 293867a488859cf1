package io.millrace.engine.task.classify;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Preprocessing;
import java.util.regex.Pattern;

/** Ultralytics' classify exports, and YOLOv5's, which have no {@code task} in their metadata. */
final class YoloClassifier implements ClassifierFamily {
    @Override
    public String name() {
        return "yolo";
    }

    @Override
    public boolean isShownBy(Model model) {
        return "classify".equals(model.metadata().get("task")) || isV5(model);
    }

    @Override
    public Preprocessing preprocessing(Model model) {
        int side = Pattern.compile("[1-9]\\d{1,3}")
                .matcher(model.metadata().getOrDefault("imgsz", ""))
                .results()
                .mapToInt(number -> Integer.parseInt(number.group()))
                .findFirst()
                .orElse(224);
        Preprocessing square = Preprocessing.of(side, side, Fit.CROP, ChannelOrder.RGB);
        return isV5(model)
                ? square.withImageNetStatistics()
                : square.withScale(255).withInterpolation(Interpolation.ANTIALIASED_BILINEAR);
    }

    private static boolean isV5(Model model) {
        return model.metadata().containsKey("stride")
                && !model.metadata().containsKey("task")
                && !model.labels().isEmpty();
    }
}
