package io.millrace.engine.track;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A track's stay in one zone, from the first frame that shows it inside. */
final class ZoneVisit {
    final Sighting arrival;

    /** Whether the enter has been reported. If so, an exit is owed. */
    boolean entered;

    /** The frame in which it was first clear outside, until the exit is certain. */
    @Nullable
    Sighting departure;

    ZoneVisit(Sighting arrival) {
        this.arrival = arrival;
    }

    ZoneVisit(DataInput in) throws IOException {
        arrival = Sighting.read(in);
        entered = in.readBoolean();
        departure = in.readBoolean() ? Sighting.read(in) : null;
    }

    void write(DataOutput out) throws IOException {
        arrival.write(out);
        out.writeBoolean(entered);
        out.writeBoolean(departure != null);
        if (departure != null) {
            departure.write(out);
        }
    }
}
