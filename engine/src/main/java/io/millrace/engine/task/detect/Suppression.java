package io.millrace.engine.task.detect;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Non-maximum suppression: which candidates become detections.
 *
 * @param minScore the score that a candidate must exceed
 * @param iou the overlap with a better box above which a box is dropped
 * @param classAgnostic whether a box of another class counts for that
 */
record Suppression(double minScore, double iou, boolean classAgnostic, int maxDetections) {
    static final int USUAL_MAX = 300;

    /** For a model whose boxes need no suppression. */
    static Suppression none(double minScore) {
        return new Suppression(minScore, 1, false, USUAL_MAX);
    }

    /**
     * The candidates to keep, best first.
     *
     * @param rotated whether the boxes have angles. Ultralytics compares those by ProbIoU, and lets a suppressed box
     *     suppress others too.
     */
    List<Candidate> select(Stream<Candidate> candidates, boolean rotated) {
        List<Candidate> bestFirst = candidates
                .filter(candidate -> candidate.score() > minScore
                        && Double.isFinite(candidate.box().area()))
                .sorted(Comparator.comparingDouble(Candidate::score).reversed())
                .toList();
        List<Candidate> kept = new ArrayList<>();
        for (int i = 0; i < bestFirst.size() && kept.size() < maxDetections; i++) {
            Candidate next = bestFirst.get(i);
            List<Candidate> rivals = rotated ? bestFirst.subList(0, i) : kept;
            if (iou >= 1 || rivals.stream().noneMatch(better -> suppresses(better, next, rotated))) {
                kept.add(next);
            }
        }
        return kept;
    }

    private boolean suppresses(Candidate better, Candidate worse, boolean rotated) {
        return (classAgnostic || better.classId() == worse.classId())
                && (rotated ? ProbIou.of(better, worse) : better.box().iou(worse.box())) > iou;
    }
}
