package io.millrace.engine.track;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The labels that a track has had, weighted by score, so that a car that is sometimes a truck stays one car. */
final class LabelVotes {
    private static final int MAX_LABELS = 4;

    private final Map<String, Double> votes = new LinkedHashMap<>();

    void add(String label, double score) {
        if (votes.size() == MAX_LABELS && !votes.containsKey(label)) {
            votes.remove(Collections.min(votes.entrySet(), Map.Entry.comparingByValue())
                    .getKey());
        }
        votes.merge(label, score, Double::sum);
    }

    String winner() {
        return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    /** The label's votes as a part of the winner's, from 0 to 1. */
    double share(String label) {
        Double own = votes.get(label);
        if (own == null) {
            return 0;
        }
        return votes.size() == 1 ? 1 : own / Math.max(Collections.max(votes.values()), Double.MIN_NORMAL);
    }

    void write(DataOutput out) throws IOException {
        out.writeByte(votes.size());
        for (Map.Entry<String, Double> vote : votes.entrySet()) {
            CameraState.writeText(vote.getKey(), out);
            out.writeDouble(vote.getValue());
        }
    }

    void read(DataInput in) throws IOException {
        for (int left = in.readByte(); left > 0; left--) {
            votes.put(CameraState.readText(in), in.readDouble());
        }
    }
}
