package io.millrace.tasks.internal;

import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.operators.AudioInference;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Chunks of latents in, keyed by stream, and PCM out. */
public final class AudioTaskType implements TaskType {
    public static final AudioTaskType INSTANCE = new AudioTaskType();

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
    public static final Setting<Pcm> ENCODING = Setting.withDefault(
            "audio.encoding",
            ValueType.oneOf(Pcm.class),
            Pcm.S16LE.label(),
            "How samples are written. `s16le` is clipped at full scale.");
    public static final Setting<Duration> IDLE_TIMEOUT = Setting.withDefault(
            "audio.idle-timeout",
            ValueType.POSITIVE_DURATION,
            AudioInference.DEFAULT_IDLE_TIMEOUT.toSeconds() + "s",
            "An utterance with no chunk for this long is flushed and ended as `idle`. A backlog or an outage does not count.");
    public static final Setting<Integer> MAX_UTTERANCES = Setting.withDefault(
            "audio.max-utterances",
            ValueType.wholeNumber(1),
            String.valueOf(AudioInference.DEFAULT_MAX_UTTERANCES),
            "How many utterances a subtask keeps open, and how many ended ones it remembers. One more open one is `too-large`.");

    static final int BATCH_SIZE = 8;
    static final int BATCH_WAIT_MS = 2;

    private AudioTaskType() {}

    @Override
    public String name() {
        return "audio";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(SAMPLE_RATE, ENCODING, IDLE_TIMEOUT, MAX_UTTERANCES, STATE);
    }

    @Override
    public AudioTask task(Settings settings) {
        AudioTask.Builder task = AudioTask.builder();
        settings.find(SAMPLE_RATE).ifPresent(task::sampleRate);
        settings.properties(STATE).forEach(task::state);
        return task.build();
    }

    /** A short chunk's time goes into reading the weights, so chunks are batched unless the job says otherwise. */
    public static ModelSettings batchedModel(TaskSetup setup) {
        ModelSettings model = setup.model();
        ModelSettings sized = setup.settings().isSet(ModelKeys.BATCH_SIZE)
                ? model
                : model.withOptions(model.options().withBatchSize(BATCH_SIZE));
        return setup.settings().isSet(ModelKeys.BATCH_WAIT)
                ? sized
                : sized.withBatchWait(Duration.ofMillis(BATCH_WAIT_MS));
    }
}
