package io.millrace.jobs.internal.pipeline;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Counts and drops the records that are too old or too frequent, before anything is decoded. */
final class FrameSkipper extends RichFilterFunction<KafkaRecord> {
    static final Setting<Duration> MAX_AGE = Setting.optional(
            "kafka.max-age",
            ValueType.POSITIVE_DURATION,
            "off",
            "Records whose timestamps are older are counted and skipped, to catch up with live video.");
    static final Setting<Double> MAX_FPS = Setting.optional(
            "kafka.max-fps",
            ValueType.number().where("a number above 0", fps -> fps > 0),
            "off",
            "The most records a second for each key, by their timestamps. The rest are counted and skipped.");
    static final List<Setting<?>> SETTINGS = List.of(MAX_AGE, MAX_FPS);

    private static final long serialVersionUID = 1L;
    private static final int MAX_STREAMS = 50_000;

    /** A key by its hash, since a key may be large. Records without one are a stream in each partition. */
    private record StreamId(String topic, int partition, @Nullable UUID key) {}

    private final @Nullable Duration maxAge;
    private final @Nullable Double maxFps;
    private transient Map<StreamId, Long> lastIntervals;
    private transient Counter tooOld;
    private transient Counter tooFrequent;

    private FrameSkipper(@Nullable Duration maxAge, @Nullable Double maxFps) {
        this.maxAge = maxAge;
        this.maxFps = maxFps;
    }

    /** The operator has no state, so a job may gain or lose it at a savepoint. */
    static DataStream<KafkaRecord> applyTo(DataStream<KafkaRecord> records, Settings settings) {
        return SETTINGS.stream().noneMatch(settings::isSet)
                ? records
                : records.filter(new FrameSkipper(
                                settings.find(MAX_AGE).orElse(null),
                                settings.find(MAX_FPS).orElse(null)))
                        .name("Skip")
                        .uid("millrace-skip");
    }

    @Override
    public void open(OpenContext context) {
        lastIntervals = new LinkedHashMap<>(16, 0.75f, true);
        tooOld = counter("max-age");
        tooFrequent = counter("max-fps");
    }

    @Override
    public boolean filter(KafkaRecord record) {
        if (record.timestamp() < 0) {
            return true;
        }
        if (maxAge != null && System.currentTimeMillis() - record.timestamp() > maxAge.toMillis()) {
            tooOld.inc();
            return false;
        }
        if (maxFps != null && !isFirstInItsInterval(record, maxFps)) {
            tooFrequent.inc();
            return false;
        }
        return true;
    }

    /**
     * Time is cut into intervals of one frame each. Unlike a minimum gap, that keeps the full rate under jitter, survives a
     * camera's clock being set back, and picks the same frames on a replay.
     */
    private boolean isFirstInItsInterval(KafkaRecord record, double fps) {
        long interval = (long) (record.timestamp() * fps / 1000);
        UUID key = record.key() == null ? null : UUID.nameUUIDFromBytes(record.key());
        Long last = lastIntervals.put(new StreamId(record.topic(), record.partition(), key), interval);
        if (lastIntervals.size() > MAX_STREAMS) {
            lastIntervals.remove(lastIntervals.keySet().iterator().next());
        }
        return last == null || last != interval;
    }

    private Counter counter(String reason) {
        return getRuntimeContext()
                .getMetricGroup()
                .addGroup("millrace")
                .addGroup("reason", reason)
                .counter("numSkipped");
    }
}
