package io.millrace.engine.track;

import io.millrace.engine.task.detect.Detection;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** One object, from its first box until it is lost. It is tentative until it is given an id. */
final class Track {
    /** A box of score 0 is taken to be off by this many times more than the usual noise. */
    private static final double DOUBT = 3;

    private final long firstMs;
    private final Motion motion;
    private final LabelVotes labels = new LabelVotes();
    private final Map<String, LineSide> lines = new TreeMap<>();
    private final Map<String, ZoneVisit> zones = new TreeMap<>();
    private long id;
    private Sighting last;
    private double score;

    Track(long timestampMs, Detection found) {
        firstMs = timestampMs;
        motion = new Motion(found.box());
        last = new Sighting(timestampMs, found.box());
        score = found.score();
        labels.add(found.label(), score);
    }

    Track(DataInput in) throws IOException {
        id = in.readLong();
        firstMs = in.readLong();
        last = Sighting.read(in);
        score = in.readDouble();
        motion = new Motion(in);
        labels.read(in);
        for (int left = in.readInt(); left > 0; left--) {
            lines.put(CameraState.readText(in), new LineSide(in));
        }
        for (int left = in.readInt(); left > 0; left--) {
            zones.put(CameraState.readText(in), new ZoneVisit(in));
        }
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(id);
        out.writeLong(firstMs);
        last.write(out);
        out.writeDouble(score);
        motion.write(out);
        labels.write(out);
        out.writeInt(lines.size());
        for (Map.Entry<String, LineSide> line : lines.entrySet()) {
            CameraState.writeText(line.getKey(), out);
            line.getValue().write(out);
        }
        out.writeInt(zones.size());
        for (Map.Entry<String, ZoneVisit> zone : zones.entrySet()) {
            CameraState.writeText(zone.getKey(), out);
            zone.getValue().write(out);
        }
    }

    void update(long timestampMs, Detection found) {
        motion.update(found.box(), 1 + DOUBT * Math.max(0, 1 - found.score()));
        last = new Sighting(timestampMs, found.box());
        score = found.score();
        labels.add(found.label(), score);
    }

    void confirm(long newId) {
        id = newId;
    }

    boolean isConfirmed() {
        return id != 0;
    }

    long id() {
        return id;
    }

    long firstMs() {
        return firstMs;
    }

    Sighting last() {
        return last;
    }

    /** The score of its last box. */
    double score() {
        return score;
    }

    Motion motion() {
        return motion;
    }

    LabelVotes labels() {
        return labels;
    }

    /** By the line's name. */
    Map<String, LineSide> lines() {
        return lines;
    }

    /** By the zone's name, for the zones that it is in or about to enter. */
    Map<String, ZoneVisit> zones() {
        return zones;
    }
}
