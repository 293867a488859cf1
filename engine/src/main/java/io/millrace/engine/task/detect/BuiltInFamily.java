package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.internal.task.ModelFamily;
import java.util.List;

/** One kind of detector that Millrace recognises. A new kind is a class like this and an entry in {@link #ALL}. */
interface BuiltInFamily extends ModelFamily {
    List<BuiltInFamily> ALL = List.of(
            new Yolo(), new Ssd(), new DetectionOutput(), new UltraFace(), new YuNet(), new YoloX(), new Detr());

    /** The plan for a model that matches, or a {@link ModelException}. */
    DetectorPlan plan(Model model, DetectorSettings settings);
}
