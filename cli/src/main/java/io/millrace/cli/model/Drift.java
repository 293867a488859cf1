package io.millrace.cli.model;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.internal.Distance;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** How far a changed model's answers are from the original's, in the terms of its task. */
public final class Drift {
    private static final double SAME_OBJECT_IOU = 0.5;

    private final Map<String, DoubleSummaryStatistics> changes = new LinkedHashMap<>();
    private final Map<String, Integer> counts = new LinkedHashMap<>();

    /** A line for each of the models' outputs. */
    static List<String> ofOutputs(
            Model original, Model changed, EngineOptions options, Stream<Map<String, Tensor>> samples) {
        Drift drift = new Drift();
        try (Engine before = original.load(options);
                Engine after = changed.load(options)) {
            samples.forEach(inputs -> {
                Map<String, Tensor> moved = after.run(inputs);
                before.run(inputs)
                        .forEach((name, output) -> drift.note(
                                "relative change of the output '" + name + "'",
                                Distance.relative(output, requireNonNull(moved.get(name)))));
            });
        }
        return drift.lines();
    }

    /** Notes the two answers for one picture. */
    public void add(Object before, Object after) {
        if (before instanceof Detections was && after instanceof Detections now) {
            addDetections(was.detections(), now.detections());
        } else if (before instanceof Faces was && after instanceof Faces now) {
            for (int i = 0; i < was.faces().size(); i++) {
                addFace(was.faces().get(i), now.faces().get(i));
            }
        } else if (before instanceof Anomaly was && after instanceof Anomaly now) {
            count("verdicts changed", was.anomalous() == now.anomalous() ? 0 : 1);
            note("change of score", now.score() - was.score());
        }
    }

    public List<String> lines() {
        return Stream.concat(
                        counts.entrySet().stream().map(count -> count.getKey() + ": " + count.getValue()),
                        changes.entrySet().stream()
                                .map(change -> String.format(
                                        Locale.ROOT,
                                        "%s: mean %.3f, at most %.3f",
                                        change.getKey(),
                                        change.getValue().getAverage(),
                                        change.getValue().getMax())))
                .toList();
    }

    private void addDetections(List<Detection> before, List<Detection> after) {
        List<Detection> unmatched = new ArrayList<>(after);
        for (Detection was : before) {
            unmatched.stream()
                    .filter(now -> now.classId() == was.classId() && now.box().iou(was.box()) >= SAME_OBJECT_IOU)
                    .max(Comparator.comparingDouble(now -> now.box().iou(was.box())))
                    .ifPresent(now -> {
                        unmatched.remove(now);
                        note("change of score", now.score() - was.score());
                        note("change of box (1 - IoU)", 1 - now.box().iou(was.box()));
                    });
        }
        int kept = after.size() - unmatched.size();
        count("detections kept", kept);
        count("detections lost", before.size() - kept);
        count("detections gained", unmatched.size());
    }

    private void addFace(Face was, Face now) {
        note("change of yaw in degrees", Math.IEEEremainder(now.yaw() - was.yaw(), 360));
        note("change of pitch in degrees", Math.IEEEremainder(now.pitch() - was.pitch(), 360));
        note("change of roll in degrees", Math.IEEEremainder(now.roll() - was.roll(), 360));
    }

    private void note(String what, double change) {
        changes.computeIfAbsent(what, key -> new DoubleSummaryStatistics()).accept(Math.abs(change));
    }

    private void count(String what, int more) {
        counts.merge(what, more, Integer::sum);
    }
}
