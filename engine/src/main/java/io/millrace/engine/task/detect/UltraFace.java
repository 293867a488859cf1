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
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Linzaer's Ultra-Light-Fast-Generic-Face-Detector, with or without its box decoding in the graph. */
final class UltraFace implements BuiltInFamily {
    private static final Suppression USUAL = new Suppression(0.7, 0.3, true, 750);
    private static final Preprocessing INPUT = Preprocessing.of(320, 240, Fit.STRETCH, ChannelOrder.RGB)
            .withMean(127)
            .withScale(128);
    private static final int FACE = 1;

    /** The sides of the square priors in each cell, in pixels, for the strides 8, 16, 32 and 64. */
    private static final List<List<Integer>> PRIOR_SIDES =
            List.of(List.of(10, 16, 24), List.of(32, 48), List.of(64, 96), List.of(128, 192, 256));

    private static final double CENTRE_VARIANCE = 0.1;
    private static final double SIZE_VARIANCE = 0.2;

    @Override
    public String name() {
        return "ultraface";
    }

    @Override
    public String expects() {
        return "scores [1, N, 2] and boxes [1, N, 4]";
    }

    @Override
    public Match match(Model model) {
        TensorSpec boxes = OutputMatrix.find(model, -1, -1, 4).orElse(null);
        if (boxes == null || OutputMatrix.find(model, -1, -1, 2).isEmpty() || !Preprocessing.takesOnePicture(model)) {
            return Match.NO;
        }
        Preprocessing input = INPUT.forModel(model);
        boolean usual =
                boxes.shape()[1] == priors(input.width(), input.height()).size();
        return usual && model.outputs().size() == 2 ? Match.CERTAIN : Match.POSSIBLE;
    }

    @Override
    public DetectorPlan plan(Model model, DetectorSettings settings) {
        String scores = OutputMatrix.find(model, -1, -1, 2).orElseThrow().name();
        String boxes = OutputMatrix.find(model, -1, -1, 4).orElseThrow().name();
        Preprocessing preprocessing = INPUT.forModel(model, settings.overrides());
        List<Box> priors = isDecoded(model, boxes, preprocessing)
                ? List.of()
                : priors(preprocessing.width(), preprocessing.height());
        return new DetectorPlan(
                model,
                preprocessing,
                settings.suppression(USUAL),
                ClassNames.of(model, settings.labels(model, List.of("face")), FACE, 1),
                (outputs, input, minScore) -> read(
                        new OutputMatrix(outputs, scores), new OutputMatrix(outputs, boxes), priors, input, minScore));
    }

    /** Where the graph does not show it, the values do: offsets are often corners the wrong way round. */
    private static boolean isDecoded(Model model, String boxes, Preprocessing input) {
        if (GraphEvidence.isUndecoded(model, boxes)) {
            return false;
        }
        if (GraphEvidence.uses(model, "Exp")) {
            return true;
        }
        OutputMatrix trial = new OutputMatrix(TrialRun.output(model, input, boxes));
        Box unset = new Box(0, 0, 0, 0);
        List<Box> set = IntStream.range(0, trial.count())
                .mapToObj(row -> trial.corners(row, 0))
                .filter(box -> !box.equals(unset))
                .toList();
        return !set.isEmpty() && set.stream().allMatch(box -> box.area() > 0);
    }

    /** The priors in the order of the outputs' rows, in fractions of the input. */
    private static List<Box> priors(int width, int height) {
        List<Box> priors = new ArrayList<>();
        int stride = CellGrid.FINEST_STRIDE;
        for (List<Integer> sides : PRIOR_SIDES) {
            int columns = CellGrid.cells(width, stride);
            int rows = CellGrid.cells(height, stride);
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < columns; column++) {
                    for (double side : sides) {
                        priors.add(Box.around(
                                (column + 0.5) / columns,
                                (row + 0.5) / rows,
                                Math.min(1, side / width),
                                Math.min(1, side / height)));
                    }
                }
            }
            stride *= 2;
        }
        return priors;
    }

    /** With no priors, the boxes are corners already. */
    private static List<Candidate> read(
            OutputMatrix scores, OutputMatrix boxes, List<Box> priors, Placement input, double minScore) {
        if (!priors.isEmpty() && priors.size() != boxes.count()) {
            throw new RecordException(
                    FailureKind.INFERENCE,
                    "its " + boxes.count() + " boxes are not decoded, and UltraFace has " + priors.size() + " priors");
        }
        return IntStream.range(0, scores.count())
                .filter(row -> scores.get(row, FACE) > minScore)
                .mapToObj(row -> {
                    Box box = priors.isEmpty() ? boxes.corners(row, 0) : decode(boxes, row, priors.get(row));
                    return new Candidate(FACE, scores.get(row, FACE), box.scaled(input.width(), input.height()));
                })
                .toList();
    }

    private static Box decode(OutputMatrix offsets, int row, Box prior) {
        return Box.around(
                prior.centreX() + offsets.get(row, 0) * CENTRE_VARIANCE * prior.width(),
                prior.centreY() + offsets.get(row, 1) * CENTRE_VARIANCE * prior.height(),
                prior.width() * Math.exp(offsets.get(row, 2) * SIZE_VARIANCE),
                prior.height() * Math.exp(offsets.get(row, 3) * SIZE_VARIANCE));
    }
}
