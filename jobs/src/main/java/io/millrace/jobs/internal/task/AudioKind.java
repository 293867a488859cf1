package io.millrace.jobs.internal.task;

import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.jobs.internal.kafka.ResultSizeLimit;
import io.millrace.operators.AudioInference;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Chunks of latents in, keyed by stream, and PCM out. */
public record AudioKind() implements TaskKind {
    public static final Setting<Integer> SAMPLE_RATE = Setting.optional(
            "audio.sample-rate",
            ValueType.wholeNumber(1),
            "the model's",
            "The model's own rate in hertz: needed where it does not say, and refused where it says otherwise.");
    public static final Setting<Map<String, String>> STATE = Setting.optional(
            "audio.state",
            ValueType.PROPERTIES,
            "none",
            "For a model that passes its own state: each such input, and the output that feeds it, as in `{state: stateN}`.");
    private static final Setting<Pcm> ENCODING = Setting.withDefault(
            "audio.encoding",
            ValueType.oneOf(Pcm.class),
            Pcm.S16LE.label(),
            "How samples are written. `s16le` is clipped at full scale.");
    private static final Setting<Duration> IDLE_TIMEOUT = Setting.withDefault(
            "audio.idle-timeout",
            ValueType.POSITIVE_DURATION,
            AudioInference.DEFAULT_IDLE_TIMEOUT.toSeconds() + "s",
            "An utterance with no chunk for this long is flushed and ended as `idle`. Time on a backlog does not count.");

    static final int BATCH_SIZE = 8;
    static final int BATCH_WAIT_MS = 2;

    @Override
    public String name() {
        return "audio";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(SAMPLE_RATE, ENCODING, IDLE_TIMEOUT, STATE);
    }

    public static AudioTask task(Settings settings) {
        AudioTask.Builder task = AudioTask.builder();
        settings.find(SAMPLE_RATE).ifPresent(task::sampleRate);
        settings.properties(STATE).forEach(task::state);
        return task.build();
    }

    @Override
    public DataStream<OutputRecord> apply(
            DataStream<KafkaRecord> records, ModelSettings model, Settings settings, Consumer<String> warnings) {
        if (new KafkaClients(settings).isExactlyOnce()) {
            warnings.accept("with exactly-once delivery, sound waits for the next checkpoint before it can be read;"
                    + " for live use set kafka.delivery-guarantee to at-least-once");
        }
        return AudioInference.of(batched(model, settings), task(settings))
                .withIdleTimeout(settings.get(IDLE_TIMEOUT))
                .withWarnings(warnings)
                .applyTo(records, AudioKind::stream, AudioHeaders::chunk)
                .uid("millrace-audio")
                .flatMap(
                        new PcmEncoder(settings.get(ENCODING), new ResultSizeLimit(settings)),
                        TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode");
    }

    /** A short chunk's time goes into reading the weights, so calls share runs unless the job says otherwise. */
    private static ModelSettings batched(ModelSettings model, Settings settings) {
        ModelSettings sized = settings.isSet(ModelKeys.BATCH_SIZE)
                ? model
                : model.withOptions(model.options().withBatchSize(BATCH_SIZE));
        return settings.isSet(ModelKeys.BATCH_WAIT) ? sized : sized.withBatchWait(Duration.ofMillis(BATCH_WAIT_MS));
    }

    /** One character for each byte, so that keys need not be text. */
    private static @Nullable String stream(KafkaRecord record) {
        return record.key() == null ? null : new String(record.key(), StandardCharsets.ISO_8859_1);
    }
}
