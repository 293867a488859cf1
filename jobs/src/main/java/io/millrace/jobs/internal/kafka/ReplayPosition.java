package io.millrace.jobs.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.FailureKind;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * How far each kind of dead letter has been replayed in one partition. The group's offset is that of the kind that is
 * furthest behind, and its metadata names those that are ahead, as in {@code corrupt=17,timeout=40}.
 */
final class ReplayPosition {
    private final Map<FailureKind, Long> offsets = new TreeMap<>();

    ReplayPosition(OffsetAndMetadata stored) {
        for (FailureKind kind : FailureKind.values()) {
            Matcher ahead =
                    Pattern.compile("(?:^|,)" + kind.label() + "=(\\d{1,18})").matcher(stored.metadata());
            offsets.put(kind, ahead.find() ? Long.parseLong(ahead.group(1)) : stored.offset());
        }
    }

    long offsetOf(FailureKind kind) {
        return requireNonNull(offsets.get(kind));
    }

    long firstOffsetOf(Set<FailureKind> kinds) {
        return kinds.stream().mapToLong(this::offsetOf).min().orElseThrow();
    }

    void advance(Set<FailureKind> kinds, long offset) {
        kinds.forEach(kind -> offsets.merge(kind, offset, Math::max));
    }

    OffsetAndMetadata stored() {
        long first = firstOffsetOf(offsets.keySet());
        return new OffsetAndMetadata(
                first,
                offsets.entrySet().stream()
                        .filter(kind -> kind.getValue() > first)
                        .map(kind -> kind.getKey().label() + "=" + kind.getValue())
                        .collect(Collectors.joining(",")));
    }
}
