package io.millrace.engine.task.detect;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Placement;
import io.millrace.engine.internal.task.Probabilities;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The ways in which YOLO exports lay out their boxes. In each, a head's extra values come last. */
enum YoloLayout {
    /** From v8 on: {@code [1, 4 + classes, cells]}, with centre, size and class scores. */
    COLUMNS,
    /** The same, transposed. */
    ROWS,
    /** v5, v7 and YOLOX: {@code [1, boxes, 5 + classes]}, with an objectness score before those of the classes. */
    ROWS_WITH_OBJECTNESS,
    /** v10, 26 and {@code nms=True}: {@code [1, boxes, 6]}, with corners, score and class. */
    READY;

    /**
     * Some TensorFlow exports give fractions of the input and others pixels, and nothing in the file says which. But
     * boxes in pixels never all lie this close to the corner.
     */
    static final float LARGEST_FRACTION = 2;

    /** The candidates with their boxes in pixels, whether they were in pixels or in fractions. */
    static List<Candidate> inPixels(List<Candidate> candidates, Placement input) {
        boolean fractions = candidates.stream()
                .allMatch(found -> found.box().centreX() < LARGEST_FRACTION
                        && found.box().centreY() < LARGEST_FRACTION
                        && found.box().width() < 2 * LARGEST_FRACTION);
        return fractions
                ? candidates.stream()
                        .map(found -> found.withBox(found.box().scaled(input.width(), input.height())))
                        .toList()
                : candidates;
    }

    /** The candidates whose score is above the least, with their boxes as the model gives them. */
    List<Candidate> read(OutputMatrix output, int extras, double minScore) {
        return switch (this) {
            case COLUMNS -> columns(output, extras, minScore);
            case ROWS -> rows(output, 4, extras, minScore, output::centreAndSize);
            case ROWS_WITH_OBJECTNESS -> rows(output, 5, extras, minScore, output::centreAndSize);
            case READY -> ready(output, minScore, row -> output.corners(row, 0));
        };
    }

    /** Rows of box, score and class. A row with a negative score is padding. */
    static List<Candidate> ready(OutputMatrix output, double minScore, IntFunction<Box> boxOfRow) {
        return IntStream.range(0, output.count())
                .filter(row -> output.get(row, 4) > Math.max(0, minScore))
                .mapToObj(row -> new Candidate(
                        output.classId(row, 5), output.get(row, 4), boxOfRow.apply(row), output.row(row, 6)))
                .toList();
    }

    /** Rows whose class scores begin at column 4, or at 5 after an objectness score. */
    static List<Candidate> rows(
            OutputMatrix output, int firstClass, int extras, double minScore, IntFunction<Box> boxOfRow) {
        int end = output.width() - extras;
        List<Candidate> candidates = new ArrayList<>();
        for (int row = 0; row < output.count(); row++) {
            float objectness = firstClass == 4 ? 1 : output.get(row, 4);
            if (objectness > minScore) {
                int best = output.best(row, firstClass, end);
                double score = Probabilities.checked(objectness) * Probabilities.checked(output.get(row, best));
                if (score > minScore) {
                    for (int column = firstClass; column < end; column++) {
                        Probabilities.check(output.get(row, column));
                    }
                    candidates.add(new Candidate(best - firstClass, score, boxOfRow.apply(row), output.row(row, end)));
                }
            }
        }
        return candidates;
    }

    private static List<Candidate> columns(OutputMatrix output, int extras, double minScore) {
        int end = output.count() - extras;
        float[] scores = new float[output.width()];
        float[] best = new float[output.width()];
        int[] classIds = new int[output.width()];
        Arrays.fill(best, Float.NEGATIVE_INFINITY);
        for (int row = 4; row < end; row++) {
            output.copy(row, scores);
            for (int cell = 0; cell < scores.length; cell++) {
                if (scores[cell] > best[cell]) {
                    best[cell] = scores[cell];
                    classIds[cell] = row - 4;
                }
            }
        }
        List<Candidate> candidates = new ArrayList<>();
        for (int cell = 0; cell < best.length; cell++) {
            if (best[cell] > minScore) {
                for (int row = 4; row < end; row++) {
                    Probabilities.check(output.get(row, cell));
                }
                Box box =
                        Box.around(output.get(0, cell), output.get(1, cell), output.get(2, cell), output.get(3, cell));
                candidates.add(new Candidate(classIds[cell], best[cell], box, output.column(cell, end)));
            }
        }
        return candidates;
    }
}
