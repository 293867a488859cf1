package io.millrace.jobs.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a topic accepts. A record that it refuses would fail the job, and again after every restart.
 *
 * @param maxAheadMs how far a timestamp may lie ahead of the broker's clock
 * @param maxBehindMs how far it may lie behind
 * @param retentionMs how long after its timestamp a record is deleted
 * @param compacted whether a record needs a key
 */
public record TopicRules(
        String topic, long maxBytes, long maxAheadMs, long maxBehindMs, long retentionMs, boolean compacted) {
    /** More than the headers of a batch and of its one record. */
    private static final int FRAMING_BYTES = 128;

    private static final int HEADER_FRAMING_BYTES = 10;

    /** For the time on the way to the broker, and for its clock. */
    private static final long MARGIN_MS = Duration.ofMinutes(5).toMillis();

    /** The least time that a reader gets to fetch a record. */
    private static final long KEPT_FOR_MS = Duration.ofDays(1).toMillis();

    /** The rules that the broker tells. */
    public static TopicRules of(AdminSession broker, String topic) {
        return of(topic, broker.settingsOf(ConfigResource.Type.TOPIC, topic));
    }

    /** The rules in a topic's settings, with Kafka's defaults for what they do not say. */
    public static TopicRules of(String topic, Map<String, String> settings) {
        String either = settings.getOrDefault("message.timestamp.difference.max.ms", String.valueOf(Long.MAX_VALUE));
        String cleanup = settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        long retentionMs = Long.parseLong(settings.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "604800000"));
        return new TopicRules(
                topic,
                Long.parseLong(settings.getOrDefault(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, "1048588")),
                Math.min(
                        Long.parseLong(either),
                        Long.parseLong(
                                settings.getOrDefault(TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, "3600000"))),
                Long.parseLong(settings.getOrDefault(TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG, either)),
                retentionMs >= 0 && cleanup.contains(TopicConfig.CLEANUP_POLICY_DELETE) ? retentionMs : Long.MAX_VALUE,
                cleanup.contains(TopicConfig.CLEANUP_POLICY_COMPACT));
    }

    public TopicRules withAtMost(long bytes) {
        return new TopicRules(topic, Math.min(maxBytes, bytes), maxAheadMs, maxBehindMs, retentionMs, compacted);
    }

    public boolean fits(ProducerRecord<byte[], byte[]> record) {
        return sizeBytes(record) <= maxBytes;
    }

    /** How many bytes could be added to a record, with room for their own share of the margin. */
    public long spareBytes(ProducerRecord<byte[], byte[]> record) {
        long spare = maxBytes - sizeBytes(record);
        return spare - spare / 256 - 1;
    }

    public boolean accepts(long timestamp, long nowMs) {
        long limitMs = timestamp > nowMs ? maxAheadMs : maxBehindMs;
        return timestamp >= 0 && Math.abs(timestamp - nowMs) <= limitMs - Math.min(MARGIN_MS, limitMs / 2);
    }

    /** The timestamp, or the present time if the topic would refuse the record or delete it within a day. */
    public long stamp(long timestamp, long nowMs) {
        return accepts(timestamp, nowMs) && nowMs - timestamp <= retentionMs - KEPT_FOR_MS ? timestamp : nowMs;
    }

    /** An upper bound on what the producer and the broker count. Compression can make random bytes a little longer. */
    public static long sizeBytes(ProducerRecord<byte[], byte[]> record) {
        long bytes = FRAMING_BYTES + length(record.key()) + length(record.value());
        for (Header header : record.headers()) {
            bytes += HEADER_FRAMING_BYTES + length(header.key().getBytes(UTF_8)) + length(header.value());
        }
        return bytes + bytes / 256;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
