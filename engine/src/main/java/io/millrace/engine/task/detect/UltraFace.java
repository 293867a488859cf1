package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Linzaer's Ultra-Light-Fast-Generic-Face-Detector. */
final class UltraFace implements Family {
    private static final Selection USUAL = new Selection(0.7, 0.3, true, 750);
    private static final int FACE = 1;

    /** The numbers of boxes of the models for 320 x 240 and 640 x 480. */
    private static final Set<Long> BOX_COUNTS = Set.of(4420L, 17640L);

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
        return Rows.find(model, -1, -1, 4)
                .filter(boxes -> Rows.find(model, -1, -1, 2).isPresent())
                .map(boxes -> BOX_COUNTS.contains(boxes.shape()[1]) ? Match.CERTAIN : Match.POSSIBLE)
                .orElse(Match.NO);
    }

    @Override
    public Plan plan(Model model, Settings settings) {
        String scores = Rows.find(model, -1, -1, 2).orElseThrow().name();
        String boxes = Rows.find(model, -1, -1, 4).orElseThrow().name();
        return new Plan(
                model,
                Preprocessing.of(320, 240, Fit.STRETCH, ChannelOrder.RGB)
                        .withMean(127)
                        .withScale(128)
                        .forModel(model, settings.overrides()),
                settings.selection(USUAL),
                ClassNames.of(model, settings.labels(model, List.of("face")), FACE, 1),
                (outputs, input, minScore) ->
                        read(new Rows(outputs, scores), new Rows(outputs, boxes), input, minScore));
    }

    private static List<Candidate> read(Rows scores, Rows boxes, Placement input, double minScore) {
        return IntStream.range(0, scores.count())
                .filter(row -> scores.get(row, FACE) > minScore)
                .mapToObj(row -> new Candidate(
                        FACE, scores.get(row, FACE), boxes.corners(row, 0).scaled(input.width(), input.height())))
                .toList();
    }
}
