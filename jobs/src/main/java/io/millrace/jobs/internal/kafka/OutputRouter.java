package io.millrace.jobs.internal.kafka;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.jobs.internal.broker.TopicRules;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Makes each output into a record that its topic will take and keep.
 *
 * @param refusedResults counts the results that the output topic would refuse, and that become dead letters
 * @param truncatedDeadLetters counts the dead letters that had to drop their value
 */
record OutputRouter(
        String job,
        TopicRules output,
        TopicRules events,
        TopicRules deadLetters,
        Counter refusedResults,
        Counter truncatedDeadLetters) {
    static final String CONTENT_TYPE = "content-type";
    /** More than the headers that a dead letter gains. */
    static final int DEAD_LETTER_HEADER_BYTES = 4096;

    static final String JOB = "millrace.job";
    static final String KIND = "millrace.error.kind";
    static final String SOURCE_TOPIC = "millrace.source.topic";
    static final String SOURCE_PARTITION = "millrace.source.partition";
    static final String SOURCE_TIMESTAMP = "millrace.source.timestamp";
    static final String TRUNCATED = "millrace.error.truncated";

    private static final int MAX_MESSAGE_CHARS = 500;

    /** The result, or else a dead letter. */
    ProducerRecord<byte[], byte[]> route(OutputRecord outgoing, long nowMs) {
        KafkaRecord source = outgoing.source();
        if (outgoing.failure() != null) {
            return deadLetter(source, outgoing.failure(), false, nowMs);
        }
        TopicRules topic = outgoing.event() ? events : output;
        ProducerRecord<byte[], byte[]> result = result(topic, outgoing, nowMs);
        Failure refusal = refusalOf(topic, result);
        if (refusal == null) {
            return result;
        }
        refusedResults.inc();
        // An input that was answered had a value, so if that is gone, it stayed in front of a shuffle.
        return deadLetter(source, refusal, source.value() == null, nowMs);
    }

    static ProducerRecord<byte[], byte[]> result(TopicRules output, OutputRecord outgoing, long nowMs) {
        KafkaRecord source = outgoing.source();
        Stream<Header> users = source.headers().stream()
                .filter(header -> !header.name().equalsIgnoreCase(CONTENT_TYPE)
                        && !header.name().startsWith("millrace."));
        return record(
                output,
                output.stamp(outgoing.timestamp(), nowMs),
                source.key(),
                outgoing.value(),
                Stream.of(
                                users,
                                outgoing.headers().stream(),
                                Stream.of(Header.of(SOURCE_TIMESTAMP, outgoing.timestamp())))
                        .flatMap(headers -> headers)
                        .toList());
    }

    private static @Nullable Failure refusalOf(TopicRules output, ProducerRecord<byte[], byte[]> result) {
        if (!output.fits(result)) {
            return new Failure(
                    FailureKind.TOO_LARGE,
                    "the result has about " + TopicRules.sizeBytes(result) + " bytes; the limit for " + output.topic()
                            + " is " + output.maxBytes());
        }
        return output.compacted() && result.key() == null
                ? new Failure(FailureKind.BAD_SHAPE, "the record has no key, and " + output.topic() + " is compacted")
                : null;
    }

    private ProducerRecord<byte[], byte[]> deadLetter(
            KafkaRecord source, Failure failure, boolean valueLost, long nowMs) {
        String message = failure.message();
        List<Header> ours = List.of(
                Header.of(JOB, job),
                Header.of(KIND, failure.kind().label()),
                Header.of(
                        "millrace.error.message", message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS))),
                Header.of(SOURCE_TOPIC, source.topic()),
                Header.of(SOURCE_PARTITION, source.partition()),
                Header.of("millrace.source.offset", source.offset()),
                Header.of(SOURCE_TIMESTAMP, source.timestamp()));
        // A dead letter that was sent again has these already.
        List<Header> all = Stream.concat(
                        source.headers().stream()
                                .filter(header -> !header.name().equals(TRUNCATED)
                                        && ours.stream()
                                                .noneMatch(own -> own.name().equals(header.name()))),
                        ours.stream())
                .toList();
        ProducerRecord<byte[], byte[]> whole = record(deadLetters, nowMs, source.key(), source.value(), all);
        if (!valueLost && deadLetters.fits(whole)) {
            return whole;
        }
        truncatedDeadLetters.inc();
        ProducerRecord<byte[], byte[]> noValue = record(deadLetters, nowMs, source.key(), null, truncated(all));
        return deadLetters.fits(noValue) ? noValue : record(deadLetters, nowMs, null, null, truncated(ours));
    }

    private static List<Header> truncated(List<Header> headers) {
        return Stream.concat(headers.stream(), Stream.of(Header.of(TRUNCATED, true)))
                .toList();
    }

    private static ProducerRecord<byte[], byte[]> record(
            TopicRules topic, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        RecordHeaders kafkas = new RecordHeaders();
        headers.forEach(header -> kafkas.add(header.name(), header.value()));
        return new ProducerRecord<>(topic.topic(), null, timestamp, key, value, kafkas);
    }
}
