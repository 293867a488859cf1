package io.millrace.engine.task.detect;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.GraphEvidence;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.internal.task.TrialRun;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;

/** Megvii's YOLOX. Its output looks like YOLOv5's, but has one box for each cell, which is usually not decoded. */
final class YoloX implements BuiltInFamily {
    /** The defaults of its makers' ONNX demo. */
    private static final Suppression USUAL = new Suppression(0.3, 0.45, true, Suppression.USUAL_MAX);

    private static final Preprocessing INPUT = Preprocessing.of(640, 640, Fit.LETTERBOX_TOP_LEFT, ChannelOrder.BGR);

    /** No offset or logarithm of a size, both in cells, comes near this. Some box in pixels always does. */
    private static final int LARGEST_OFFSET = 8;

    @Override
    public String name() {
        return "yolox";
    }

    @Override
    public String expects() {
        return "[1, cells, 5 + classes]";
    }

    @Override
    public Match match(Model model) {
        return isCertain(model) ? Match.CERTAIN : hasRowPerCell(model) ? Match.POSSIBLE : Match.NO;
    }

    /** Its boxes are not decoded, or the graph decodes them with an exponential as its makers do. */
    static boolean isCertain(Model model) {
        if (Yolo.describesItself(model) || !hasRowPerCell(model)) {
            return false;
        }
        if (GraphEvidence.isUndecoded(model, output(model)) || GraphEvidence.uses(model, "Exp")) {
            return true;
        }
        // Values from 0 to 1 could also be decoded boxes, in fractions of the input.
        DoubleSummaryStatistics range = boxRange(model);
        return range.getMax() < LARGEST_OFFSET
                && (range.getMin() < 0 || !Probabilities.holds(range.getMax()))
                && !GraphEvidence.uses(model, "Softmax");
    }

    static boolean hasRowPerCell(Model model) {
        if (model.outputs().size() != 1
                || model.inputs().size() != 1
                || model.inputs().get(0).rank() != 4) {
            return false;
        }
        long[] shape = model.outputs().get(0).shape();
        if (shape.length != 3 || shape[2] < 6 || YoloHead.selects(model) || !Preprocessing.takesOnePicture(model)) {
            return false;
        }
        Preprocessing input = INPUT.forModel(model);
        long rows = shape[1] < 0 ? TrialRun.output(model, input, output(model)).length(1) : shape[1];
        return CellGrid.fits(rows, 1, input);
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        String output = output(model);
        int classes = (int) model.outputs().get(0).shape()[2] - 5;
        boolean decoded = !GraphEvidence.isUndecoded(model, output)
                && (GraphEvidence.uses(model, "Exp") || boxRange(model).getMax() >= LARGEST_OFFSET);
        return new DetectorPlan(
                model,
                settings.inStepsOf32(model, INPUT),
                settings.suppression(USUAL),
                ClassNames.of(model, settings.labels(model, Coco.namesFor(classes)), 0, classes),
                (outputs, input, minScore) -> {
                    OutputMatrix rows = new OutputMatrix(outputs, output);
                    return YoloLayout.rows(
                            rows, 5, 0, minScore, decoded ? rows::centreAndSize : row -> decode(rows, row, input));
                });
    }

    /** The rows run through each stride's cells, finest stride first. */
    private static Box decode(OutputMatrix rows, int row, Placement input) {
        int cell = row;
        for (int stride = CellGrid.FINEST_STRIDE; ; stride *= 2) {
            int columns = CellGrid.cells(input.width(), stride);
            int cells = columns * CellGrid.cells(input.height(), stride);
            if (cell < cells) {
                int line = cell / columns;
                return Box.around(
                                cell % columns + rows.get(row, 0),
                                line + rows.get(row, 1),
                                Math.exp(rows.get(row, 2)),
                                Math.exp(rows.get(row, 3)))
                        .scaled(stride, stride);
            }
            if (cells == 1) {
                throw new RecordException(FailureKind.INFERENCE, "the model gives more boxes than the input has cells");
            }
            cell -= cells;
        }
    }

    /** The least and the greatest of the boxes' values in a trial run. */
    private static DoubleSummaryStatistics boxRange(Model model) {
        OutputMatrix rows = new OutputMatrix(TrialRun.output(model, INPUT.forModel(model), output(model)));
        return IntStream.range(0, 4 * rows.count())
                .mapToDouble(i -> rows.get(i / 4, i % 4))
                .summaryStatistics();
    }

    private static String output(Model model) {
        return model.outputs().get(0).name();
    }
}
