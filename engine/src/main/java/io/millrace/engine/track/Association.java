package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.detect.Detection;
import java.util.Arrays;
import java.util.List;

/**
 * Decides which detection continues which track. Each pair within a track's gate gets its evidence, as log-odds, and
 * one assignment maximises the sum. If most tracks then miss their boxes in the same direction, the camera has moved,
 * and they are matched again with that taken out.
 */
final class Association {
    /** The evidence of a perfect fit. The terms below, and the motion's surprise, are taken from it. */
    private static final double MATCH = 14;

    // For each unit by which the overlap and the score fall short of 1, and the score differs from the track's last.
    private static final double OVERLAP = 6;
    private static final double SCORE = 3;
    private static final double SCORE_CHANGE = 2;

    // Strong boxes go before weak ones, and established tracks before new and lost ones.
    private static final double WEAK = 6;
    private static final double TENTATIVE = 2;
    private static final double LOST = 1;

    /** A label that is new to the track counts against a box, and rules it out unless it has the track's shape. */
    private static final double OTHER_LABEL = 2;

    private static final double SAME_SHAPE_IOU = 0.6;

    /** Fewer tracks than this cannot tell the camera's motion from their own. */
    private static final int MIN_WITNESSES = 3;

    private static final Point STILL = new Point(0, 0);

    private final List<Track> tracks;
    private final List<Detection> detections;
    private final double minScore;
    private final long previousMs;

    Association(List<Track> tracks, List<Detection> detections, double minScore, long previousMs) {
        this.tracks = tracks;
        this.detections = detections;
        this.minScore = minScore;
        this.previousMs = previousMs;
    }

    /** Each track's detection, or {@link Assignment#NONE}. It also moves the tracks along with the camera. */
    int[] solve() {
        int[] first = match(STILL);
        Point shift = commonShift(first);
        if (shift.equals(STILL)) {
            return first;
        }
        int[] second = match(shift);
        for (int i = 0; i < second.length; i++) {
            // A track that has a box is left half of the shift, so that its velocity learns a steady pan.
            double part = second[i] == Assignment.NONE ? 1 : 0.5;
            tracks.get(i).motion().shift(part * shift.x(), part * shift.y());
        }
        return second;
    }

    private int[] match(Point shift) {
        Box[] boxes = new Box[detections.size()];
        double[] centresX = new double[boxes.length];
        for (int i = 0; i < boxes.length; i++) {
            Box box = detections.get(i).box();
            boxes[i] = Box.around(box.centreX() - shift.x(), box.centreY() - shift.y(), box.width(), box.height());
            centresX[i] = Tracker.hasArea(box) ? boxes[i].centreX() : Double.NaN;
        }
        Assignment assignment = new Assignment(tracks.size(), boxes.length);
        for (int row = 0; row < tracks.size(); row++) {
            Track track = tracks.get(row);
            Box gate = track.motion().gate();
            for (int column = 0; column < boxes.length; column++) {
                if (Math.abs(centresX[column] - gate.centreX()) < gate.width() / 2
                        && Math.abs(boxes[column].centreY() - gate.centreY()) < gate.height() / 2) {
                    assignment.offer(row, column, evidence(track, detections.get(column), boxes[column]));
                }
            }
        }
        return assignment.solve();
    }

    private double evidence(Track track, Detection found, Box box) {
        Box expected = track.motion().box();
        double familiar = track.labels().share(found.label());
        if (familiar == 0 && shape(box).iou(shape(expected)) < SAME_SHAPE_IOU) {
            return 0;
        }
        return MATCH
                - track.motion().surprise(box)
                - OVERLAP * (1 - expected.iou(box))
                - SCORE * (1 - found.score())
                - SCORE_CHANGE * Math.abs(found.score() - track.score())
                - (found.score() < minScore ? WEAK : 0)
                - (track.isConfirmed() ? 0 : TENTATIVE)
                - (track.last().timestampMs() < previousMs ? LOST : 0)
                - OTHER_LABEL * (1 - familiar);
    }

    private static Box shape(Box box) {
        return new Box(0, 0, box.width(), box.height());
    }

    private Point commonShift(int[] matches) {
        double[] xs = new double[matches.length];
        double[] ys = new double[matches.length];
        int count = 0;
        for (int i = 0; i < matches.length; i++) {
            Track track = tracks.get(i);
            if (matches[i] != Assignment.NONE && track.last().timestampMs() == previousMs) {
                Box found = detections.get(matches[i]).box();
                Box expected = track.motion().box();
                xs[count] = found.centreX() - expected.centreX();
                ys[count++] = found.centreY() - expected.centreY();
            }
        }
        return count < MIN_WITNESSES ? STILL : new Point(agreed(xs, count), agreed(ys, count));
    }

    /** The median, shrunk towards 0 as far as it is within its own standard error. */
    private static double agreed(double[] values, int count) {
        Arrays.sort(values, 0, count);
        double median = (values[(count - 1) / 2] + values[count / 2]) / 2;
        double spread = values[count - 1 - count / 4] - values[count / 4];
        double variance = 2 * spread * spread / count;
        return median * median == 0 ? 0 : median * (median * median / (median * median + variance));
    }
}
