package io.millrace.jobs.internal.kafka;

import static io.millrace.jobs.testing.Records.headers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.jobs.internal.broker.TopicRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputRouterTest {
    private static final long NOW = 1_798_200_000_000L;
    private static final Failure CORRUPT = new Failure(FailureKind.CORRUPT, "x".repeat(100_000));

    private final Counter refused = new SimpleCounter();
    private final Counter truncated = new SimpleCounter();

    @Test
    void aDeadLetterThatFailsAgainHasOnlyItsNewReasonAndKeepsAllElse() {
        List<Header> earlier = List.of(
                Header.of("millrace.error.kind", "timeout"),
                Header.of("millrace.audio.seq", 3),
                new Header("flag", null));

        ProducerRecord<byte[], byte[]> letter =
                write(Map.of(), OutputRecord.deadLetter(source(5, new byte[1], 9, earlier), CORRUPT));

        assertThat(letter.timestamp()).isEqualTo(NOW);
        assertThat(letter.value()).hasSize(9);
        assertThat(headers(letter.headers()))
                .hasSize(9)
                .containsEntry("flag", null)
                .containsEntry("millrace.audio.seq", "3")
                .containsEntry("millrace.error.kind", "corrupt")
                .containsEntry("millrace.source.topic", "in")
                .containsEntry("millrace.source.partition", "2")
                .containsEntry("millrace.source.offset", "17")
                .containsEntry("millrace.source.timestamp", "5");
    }

    @Test
    void aDeadLetterThatIsTooLargeDropsItsValueAndThenAllButOurHeaders() {
        List<Header> small = List.of(Header.of("trace", "t"));

        ProducerRecord<byte[], byte[]> noValue =
                write(Map.of(), OutputRecord.deadLetter(source(5, new byte[1], 2 << 20, small), CORRUPT));
        ProducerRecord<byte[], byte[]> bare =
                write(Map.of(), OutputRecord.deadLetter(source(5, new byte[2 << 20], 9, small), CORRUPT));

        assertThat(noValue.value()).isNull();
        assertThat(noValue.key()).hasSize(1);
        assertThat(headers(noValue.headers())).hasSize(9).containsEntry("millrace.error.truncated", "true");
        assertThat(bare.key()).isNull();
        assertThat(headers(bare.headers())).hasSize(8).containsEntry("millrace.error.truncated", "true");
        assertThat(truncated.getCount()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"-86400000, true", "-1000, true", "600000, true", "3599000, false", "-172800001, false"})
    void aResultKeepsATimestampThatItsTopicTakes(long aheadMs, boolean kept) {
        OutputRecord reply = result(source(NOW + aheadMs, null, 1, List.of()));

        assertThat(write(Map.of("message.timestamp.before.max.ms", "172800000"), reply)
                        .timestamp())
                .isEqualTo(kept ? NOW + aheadMs : NOW);
    }

    @ParameterizedTest
    @CsvSource({
        "delete, 7, 5, true",
        "delete, 7, 7, false",
        "delete, 7, 30, false",
        "'compact,delete', 7, 30, false",
        "compact, 7, 30, true",
        "delete, -1, 3000, true"
    })
    void aResultIsNeverStampedSoThatItsTopicDeletesItWithinADay(
            String cleanup, long retentionDays, long ageDays, boolean kept) {
        long timestamp = NOW - Duration.ofDays(ageDays).toMillis();
        long retentionMs = Math.max(-1, Duration.ofDays(retentionDays).toMillis());

        ProducerRecord<byte[], byte[]> result = write(
                Map.of("cleanup.policy", cleanup, "retention.ms", String.valueOf(retentionMs)),
                result(source(timestamp, new byte[1], 1, List.of())));

        assertThat(result.timestamp()).isEqualTo(kept ? timestamp : NOW);
        assertThat(headers(result.headers())).containsEntry("millrace.source.timestamp", String.valueOf(timestamp));
    }

    @Test
    void aResultWithoutATimestampGetsThePresentTime() {
        assertThat(write(Map.of(), result(source(-1, null, 1, List.of()))).timestamp())
                .isEqualTo(NOW);
    }

    @Test
    void aResultWithoutAKeyCannotGoToACompactedTopic() {
        assertThat(write(Map.of("cleanup.policy", "compact,delete"), result(source(NOW, null, 1, List.of())))
                        .topic())
                .isEqualTo("dead");
        assertThat(refused.getCount()).isOne();
    }

    @Test
    void aKeyIsTextOnlyIfItIsPrintableUtf8() {
        assertThat(source(0, "Tür 1".getBytes(UTF_8), 1, List.of()).keyText()).hasValue("Tür 1");
        assertThat(source(0, new byte[] {0, 0, 0, 5}, 1, List.of()).keyText()).isEmpty();
        assertThat(source(0, new byte[] {-1, 65}, 1, List.of()).keyText()).isEmpty();
    }

    private ProducerRecord<byte[], byte[]> write(Map<String, String> output, OutputRecord reply) {
        return new OutputRouter(
                        "job",
                        TopicRules.of("out", output),
                        TopicRules.of("events", Map.of()),
                        TopicRules.of("dead", Map.of()),
                        refused,
                        truncated)
                .route(reply, NOW);
    }

    private static OutputRecord result(KafkaRecord source) {
        return OutputRecord.result(source, "sha256:0", "text/plain", new byte[1], List.of());
    }

    private static KafkaRecord source(long timestamp, byte[] key, int valueBytes, List<Header> headers) {
        return new KafkaRecord("in", 2, 17, timestamp, key, new byte[valueBytes], headers);
    }
}
