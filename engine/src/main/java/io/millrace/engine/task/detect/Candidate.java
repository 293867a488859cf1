package io.millrace.engine.task.detect;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.image.Box;
import io.millrace.engine.internal.task.Probabilities;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** An object that a model proposes, before suppression. */
public final class Candidate {
    private final int classId;
    private final double score;
    private final Box box;

    /** The values that follow the scores in a YOLO row: mask weights, keypoints or an angle. */
    final List<Double> extras;

    /**
     * @param classId the class's number, from 0
     * @param score from 0 to 1
     * @param box in the pixels of the model's input
     */
    public Candidate(int classId, double score, Box box) {
        this(classId, score, box, List.of());
    }

    Candidate(int classId, double score, Box box, List<Double> extras) {
        this.classId = classId;
        this.score = score;
        this.box = requireNonNull(box, "box");
        this.extras = extras;
    }

    /** For each row of class scores its best class, if that exceeds the score. The classes begin at {@code firstColumn}, whose number is {@code firstId}. */
    static List<Candidate> ofBestClasses(
            OutputMatrix scores, int firstColumn, int firstId, double minScore, IntFunction<Box> boxOfRow) {
        List<Candidate> candidates = new ArrayList<>();
        for (int row = 0; row < scores.count(); row++) {
            int best = scores.best(row, firstColumn, scores.width());
            if (scores.get(row, best) > minScore) {
                candidates.add(new Candidate(firstId + best - firstColumn, scores.get(row, best), boxOfRow.apply(row)));
            }
        }
        return candidates;
    }

    public int classId() {
        return classId;
    }

    public double score() {
        return score;
    }

    public Box box() {
        return box;
    }

    Candidate withBox(Box other) {
        return new Candidate(classId, score, other, extras);
    }

    /** This candidate, or a {@link RecordException} if its score is no probability. */
    Candidate checked() {
        return new Candidate(classId, Probabilities.checked(score), box, extras);
    }
}
