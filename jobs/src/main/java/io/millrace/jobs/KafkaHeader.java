package io.millrace.jobs;

import io.millrace.jobs.internal.kafka.Header;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One header of a Kafka record. A record may have several of one name. */
public record KafkaHeader(String name, byte @Nullable [] value) {
    static List<Header> toHeaders(List<KafkaHeader> headers) {
        return headers.stream()
                .map(header -> new Header(header.name(), header.value()))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
