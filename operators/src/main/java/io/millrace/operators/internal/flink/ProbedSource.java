package io.millrace.operators.internal.flink;

import io.millrace.operators.InputProbe;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/** A source that waits out an outage in silence, and so brings the probe for any idle timeout behind it. */
public interface ProbedSource {
    InputProbe probe();

    /** Whether its records are to cross a keyed operator's shuffle with {@link CheckpointMark}s among them. */
    boolean marksCheckpoints();

    /** Such a source among a stream's origins. */
    static Optional<ProbedSource> of(DataStream<?> records) {
        return records.getTransformation().getTransitivePredecessors().stream()
                .map(step -> step instanceof SourceTransformation<?, ?, ?> origin ? origin.getSource() : step)
                .filter(ProbedSource.class::isInstance)
                .map(ProbedSource.class::cast)
                .findFirst();
    }
}
