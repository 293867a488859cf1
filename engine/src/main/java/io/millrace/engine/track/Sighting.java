package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Where an object was at one time. */
record Sighting(long timestampMs, Box box) {
    void write(DataOutput out) throws IOException {
        out.writeLong(timestampMs);
        out.writeDouble(box.x1());
        out.writeDouble(box.y1());
        out.writeDouble(box.x2());
        out.writeDouble(box.y2());
    }

    static Sighting read(DataInput in) throws IOException {
        return new Sighting(in.readLong(), new Box(in.readDouble(), in.readDouble(), in.readDouble(), in.readDouble()));
    }
}
