package io.millrace.jobs.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record as it was read, in a form that Flink can serialize.
 *
 * @param timestamp milliseconds since 1970, or -1 if it has none
 */
public record KafkaRecord(
        String topic,
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {

    public static KafkaRecord of(ConsumerRecord<byte[], byte[]> record) {
        List<Header> headers = new ArrayList<>();
        record.headers().forEach(header -> headers.add(new Header(header.key(), header.value())));
        return new KafkaRecord(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers);
    }

    public KafkaRecord withoutValue() {
        return new KafkaRecord(topic, partition, offset, timestamp, key, null, headers);
    }

    /** The key, if it is text. */
    public Optional<String> keyText() {
        return textOf(key);
    }

    /** A key, if it is UTF-8 with no control characters, which a binary number would have. */
    public static Optional<String> textOf(byte @Nullable [] key) {
        try {
            return key == null
                    ? Optional.empty()
                    : Optional.of(UTF_8.newDecoder()
                                    .decode(ByteBuffer.wrap(key))
                                    .toString())
                            .filter(text -> text.chars().noneMatch(Character::isISOControl));
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }
}
