package io.millrace.operators.internal.flink;

import io.millrace.operators.InputProbe;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/** A source that waits out an outage in silence, and so brings the probe for any idle timeout behind it. */
public interface ProbedSource {
    InputProbe probe();

    /** The probe of such a source among a stream's origins. */
    static Optional<InputProbe> probeOf(DataStream<?> records) {
        return records.getTransformation().getTransitivePredecessors().stream()
                .map(step -> step instanceof SourceTransformation<?, ?, ?> origin ? origin.getSource() : step)
                .filter(ProbedSource.class::isInstance)
                .map(source -> ((ProbedSource) source).probe())
                .findFirst();
    }
}
