package io.millrace.engine.track;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a track remembers of one line, also while it is unseen. */
final class LineSide {
    /** A hash of the line's points. What was known of a line that has since been moved is void. */
    final long shape;

    /** Where it last stood clear of the line: 1 on the side that is in, -1 on the other, 0 if it never has. */
    int side;

    /** Its steps between the line's two points since then: those inward less those outward. */
    int passes;

    /** The frame in which it was first clear on the other side, until the crossing is certain. */
    @Nullable
    Sighting beyond;

    LineSide(long shape) {
        this.shape = shape;
    }

    LineSide(DataInput in) throws IOException {
        shape = in.readLong();
        side = in.readByte();
        passes = in.readInt();
        beyond = in.readBoolean() ? Sighting.read(in) : null;
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(shape);
        out.writeByte(side);
        out.writeInt(passes);
        out.writeBoolean(beyond != null);
        if (beyond != null) {
            beyond.write(out);
        }
    }
}
