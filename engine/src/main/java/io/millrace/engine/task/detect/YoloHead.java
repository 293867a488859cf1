package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a YOLO model's output is to be read, as far as its shape, labels and graph settle that.
 *
 * @param classes how many the output has room for, or {@link ClassNames#UNKNOWN_COUNT}
 * @param extras how many values follow the scores: mask weights, keypoints or an angle
 */
record YoloHead(YoloLayout layout, int classes, int extras) {
    static final int V5_ANCHORS = 3;

    private static final int READY_WIDTH = 6;

    /** The outputs that could be a head. */
    static List<TensorSpec> outputs(Model model) {
        return model.outputs().stream().filter(output -> output.rank() == 3).toList();
    }

    /** Whether the graph chooses among its boxes itself. */
    static boolean selects(Model model) {
        return GraphEvidence.uses(model, "NonMaxSuppression", "TopK")
                || Boolean.parseBoolean(model.metadata().get("end2end"));
    }

    /** The head of a model whose output has three axes, or a {@link ModelException} where it could be read two ways. */
    static YoloHead of(Model model, YoloTask task, Preprocessing input, List<String> labels) {
        TensorSpec output = outputs(model).get(0);
        long[] shape = output.shape()[1] < 0
                ? TrialRun.output(model, input, output.name()).shape()
                : output.shape();
        int count = (int) shape[1];
        int extras = extras(model, task, input, labels);
        int width = shape[2] < 0 ? -1 : (int) shape[2] - extras;
        int named = model.labels().size();
        boolean namedColumns = named > 0 && count == 4 + named + extras;
        if (width == READY_WIDTH && (selects(model) || !namedColumns)) {
            return ofSixColumns(model, output, count, extras, input);
        }
        if (count > 4 + extras && (shape[2] < 0 || namedColumns || (count < shape[2] && width != 5 + named))) {
            return new YoloHead(YoloLayout.COLUMNS, count - 4 - extras, extras);
        }
        int listed = named > 0 ? named : Coco.namesIn(labels).map(List::size).orElse(labels.size());
        if (listed > 0 && width == 4 + listed && !CellGrid.fits(count, V5_ANCHORS, input)) {
            return new YoloHead(YoloLayout.ROWS, listed, extras);
        }
        if (width > 5 && (width == 5 + listed || (named == 0 && !CellGrid.fits(count, 1, input)))) {
            return new YoloHead(YoloLayout.ROWS_WITH_OBJECTNESS, width - 5, extras);
        }
        if (width <= 4) {
            throw ModelFamily.misfit(model, Yolo.NAME, output + " has no room for the values of `" + task.key() + "`");
        }
        throw model.refusal("its output " + output + " needs " + (width - 4) + " labels to be read as YOLOv8's, or "
                + (width - 5) + " as YOLOv5's, but there are " + listed + "; set detect.labels if it is one of those."
                + " It may be of no known family");
    }

    private static YoloHead ofSixColumns(Model model, TensorSpec output, int count, int extras, Preprocessing input) {
        int named = model.labels().size();
        boolean selects = selects(model);
        if (!selects && named <= 1 && CellGrid.fits(count, V5_ANCHORS, input)) {
            return new YoloHead(YoloLayout.ROWS_WITH_OBJECTNESS, 1, extras);
        }
        if (!selects && named == 2 && CellGrid.fits(count, 1, input)) {
            return new YoloHead(YoloLayout.ROWS, 2, extras);
        }
        if (selects || named > 1 || extras > 0) {
            return new YoloHead(YoloLayout.READY, named > 0 ? named : ClassNames.UNKNOWN_COUNT, extras);
        }
        throw model.refusal("its output " + output + " could be YOLOv5's with one class, or ready boxes, and the graph "
                + "does not settle which; export it again with Ultralytics' or YOLOv5's own exporter");
    }

    private static int extras(Model model, YoloTask task, Preprocessing input, List<String> labels) {
        return switch (task) {
            case DETECT -> 0;
            case OBB -> 1;
            case SEGMENT -> {
                TensorSpec prototypes = YoloTask.prototypes(model)
                        .orElseThrow(() -> ModelFamily.misfit(model, Yolo.NAME, "it gives no mask prototypes"));
                int axis = YoloTask.isChannelsLast(model) ? 3 : 1;
                yield prototypes.shape()[axis] > 0
                        ? (int) prototypes.shape()[axis]
                        : TrialRun.output(model, input, prototypes.name()).length(axis);
            }
            case POSE -> keypointValues(model, input, labels);
        };
    }

    /** Without metadata, the keypoints begin at the first row after the box that holds no probabilities. */
    private static int keypointValues(Model model, Preprocessing input, List<String> labels) {
        List<Integer> shape = Yolo.numbers(model, "kpt_shape");
        if (shape.size() == 2) {
            return shape.get(0) * shape.get(1);
        }
        Tensor output = TrialRun.output(model, input, outputs(model).get(0).name());
        OutputMatrix rows = new OutputMatrix(output);
        int classes = labels.isEmpty()
                ? (int) IntStream.range(4, rows.count())
                        .takeWhile(row -> rows.row(row, 0).stream().allMatch(Probabilities::holds))
                        .count()
                : labels.size();
        int values = selects(model) ? rows.width() - READY_WIDTH : rows.count() - 4 - classes;
        if (values < 2 || (values % 2 == 0) == (values % 3 == 0)) {
            throw model.refusal("the shape of its keypoints is not known; keep the export's metadata, whose kpt_shape "
                    + "gives it, in or beside the model. It may be no pose export at all");
        }
        return values;
    }
}
