package io.millrace.engine.task.detect;

import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of Ultralytics' exports, under their own names and ours.
 *
 * @hidden
 */
@Internal
public enum YoloTask {
    DETECT,
    SEGMENT,
    POSE,
    OBB;

    /** The mask prototypes of Ultralytics' segment heads. Another number counts only with metadata. */
    private static final int USUAL_PROTOTYPES = 32;

    /** The task's name in job files. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The family {@code yolo}, if the model is recognised as an export for this task. */
    public Optional<String> familyOf(Model model) {
        return exportedFor(model).filter(key()::equals).map(task -> Yolo.NAME);
    }

    /** Refuses an export for another task than this one, and names the right one. */
    public static void checkExportedFor(Model model, String task) {
        String exported = exportedFor(model).orElse(task);
        if (!exported.equals(task)) {
            throw model.refusal("this is an export for the task `" + exported + "`, not for `" + task + "`");
        }
    }

    /** The task that a model's metadata names, or else the one that its graph shows. */
    static Optional<String> exportedFor(Model model) {
        Map<String, String> metadata = model.metadata();
        String named = metadata.getOrDefault("task", "");
        if (named.matches("detect|segment|pose|obb|classify")
                || (!named.isEmpty() && "Ultralytics".equals(metadata.get("author")))) {
            return Optional.of(named);
        }
        List<TensorSpec> heads = YoloHead.outputs(model);
        if (heads.size() != 1 || model.inputs().size() != 1) {
            return Optional.empty();
        }
        if (prototypes(model)
                .filter(output -> channels(output.shape()) == USUAL_PROTOTYPES)
                .isPresent()) {
            return Optional.of(SEGMENT.key());
        }
        long[] shape = heads.get(0).shape();
        int labels = model.labels().size();
        boolean oneMore = labels > 0 && shape[1] == 5 + labels;
        boolean more = labels > 0
                && shape[1] > 4 + labels
                && shape[1] < shape[2]
                && !YoloHead.selects(model)
                && shape[2] != 4 + labels
                && shape[2] != 5 + labels
                && shape[2] != 6;
        if (metadata.containsKey("kpt_shape")
                || more
                || (labels == 0 && endsInThreeParts(model.graph(), heads.get(0)))) {
            return Optional.of(oneMore || GraphEvidence.uses(model, "Cos") ? OBB.key() : POSE.key());
        }
        return Optional.empty();
    }

    /** A segment export's second output, with its channels first or last. */
    public static Optional<TensorSpec> prototypes(Model model) {
        List<TensorSpec> maps =
                model.outputs().stream().filter(output -> output.rank() == 4).toList();
        return maps.size() == 1 ? Optional.of(maps.get(0)) : Optional.empty();
    }

    /** Whether the channels of the prototypes are last. Like the picture's, they are in TensorFlow's exports. */
    public static boolean isChannelsLast(Model model) {
        long[] input = Preprocessing.pictureInput(model).shape();
        long[] output = prototypes(model).orElseThrow().shape();
        boolean first = output[1] == USUAL_PROTOTYPES;
        boolean last = output[3] == USUAL_PROTOTYPES;
        return first == last ? input.length == 4 && input[3] > 0 && input[3] <= 3 : last;
    }

    /** The values of each keypoint: 2, or 3 with a score. Empty if the metadata does not say. */
    public static OptionalInt keypointWidth(Model model) {
        List<Integer> shape = Yolo.numbers(model, "kpt_shape");
        return shape.size() == 2 ? OptionalInt.of(shape.get(1)) : OptionalInt.empty();
    }

    private static long channels(long[] prototypes) {
        return prototypes[1] == USUAL_PROTOTYPES ? prototypes[1] : prototypes[3];
    }

    /** A detection head ends by joining boxes and scores. The other heads join a third part to those. */
    private static boolean endsInThreeParts(Graph graph, TensorSpec output) {
        Map<String, Node> producers = graph.producers();
        Node last = producers.get(output.name());
        while (last != null && Set.of("Identity", "Cast").contains(last.op())) {
            last = producers.get(last.input(0));
        }
        if (last == null || !last.op().equals("Concat") || Math.floorMod(last.integer("axis", 0), 3) != 1) {
            return false;
        }
        Node scores = producers.get(last.input(1));
        Node first = producers.get(last.input(0));
        Node innerScores = first != null && first.op().equals("Concat") ? producers.get(first.input(1)) : null;
        return (last.inputs().size() > 2 && isSigmoid(scores)) || isSigmoid(innerScores);
    }

    private static boolean isSigmoid(@Nullable Node node) {
        return node != null && node.op().equals("Sigmoid");
    }
}
