package io.millrace.jobs.internal.kafka;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Makes each reply into a record that its topic will take. */
record ReplyWriter(String job, TopicRules output, TopicRules deadLetters) {
    static final String CONTENT_TYPE = "content-type";

    private static final int MAX_MESSAGE_CHARS = 500;

    /**
     * The result, or else a dead letter.
     *
     * @param refused told of a result that the output topic would refuse
     */
    ProducerRecord<byte[], byte[]> write(OutputRecord reply, long nowMs, Runnable refused) {
        KafkaRecord source = reply.source();
        if (reply.failure() != null) {
            return deadLetter(source, reply.failure(), nowMs);
        }
        ProducerRecord<byte[], byte[]> result = result(output, reply, nowMs);
        Failure refusal = refusalOf(result);
        if (refusal == null) {
            return result;
        }
        refused.run();
        return deadLetter(source, refusal, nowMs);
    }

    static ProducerRecord<byte[], byte[]> result(TopicRules output, OutputRecord reply, long nowMs) {
        KafkaRecord source = reply.source();
        Stream<Header> users = source.headers().stream()
                .filter(header -> !header.name().equalsIgnoreCase(CONTENT_TYPE)
                        && !header.name().startsWith("millrace."));
        return record(
                output,
                output.accepted(source.timestamp(), nowMs),
                source.key(),
                reply.value(),
                Stream.concat(users, reply.headers().stream()).toList());
    }

    private @Nullable Failure refusalOf(ProducerRecord<byte[], byte[]> result) {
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

    private ProducerRecord<byte[], byte[]> deadLetter(KafkaRecord source, Failure failure, long nowMs) {
        String message = failure.message();
        List<Header> ours = List.of(
                Header.of("millrace.job", job),
                Header.of("millrace.error.kind", failure.kind().label()),
                Header.of(
                        "millrace.error.message", message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS))),
                Header.of("millrace.source.topic", source.topic()),
                Header.of("millrace.source.partition", source.partition()),
                Header.of("millrace.source.offset", source.offset()),
                Header.of("millrace.source.timestamp", source.timestamp()));
        // A dead letter that was sent again has these already.
        Stream<Header> others = source.headers().stream()
                .filter(header -> ours.stream().noneMatch(own -> own.name().equals(header.name())));
        List<Header> all = Stream.concat(others, ours.stream()).toList();
        return Stream.of(
                        record(deadLetters, nowMs, source.key(), source.value(), all),
                        record(deadLetters, nowMs, source.key(), null, all))
                .filter(deadLetters::fits)
                .findFirst()
                .orElseGet(() -> record(deadLetters, nowMs, null, null, ours));
    }

    private static ProducerRecord<byte[], byte[]> record(
            TopicRules topic, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        RecordHeaders kafkas = new RecordHeaders();
        headers.forEach(header -> kafkas.add(header.name(), header.value()));
        return new ProducerRecord<>(topic.topic(), null, timestamp, key, value, kafkas);
    }
}
