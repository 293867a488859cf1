package io.millrace.operators;

import io.millrace.engine.Internal;
import io.millrace.engine.ModelException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.audio.AudioOperator;
import io.millrace.operators.internal.flink.FlinkRuntime;
import io.millrace.operators.internal.flink.IdleClock;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decodes streams of chunks, such as the calls of a speech service, with each stream's state in Flink.
 *
 * <pre>{@code
 * DataStream<Prediction<Latents, SoundPiece>> sound =
 *         AudioInference.of("vocoder.onnx", AudioTask.builder().sampleRate(44_100).build())
 *                 .applyTo(latents, Latents::call, l -> AudioChunk.of(l.npy()).withEnd(l.last() ? End.COMPLETE : null))
 *                 .uid("vocoder");
 * }</pre>
 *
 * <p>A chunk gives at most one piece of sound, and a stream's pieces join to what the model gives for the whole
 * utterance. A bad chunk gives a failure, and then a piece that ends its utterance as {@link End#ERROR}. A piece that
 * no chunk caused, such as an {@link End#IDLE}, comes with the utterance's latest record and its timestamp. For whole utterances, give
 * the same task to {@link Inference}.
 */
public final class AudioInference {
    public static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(1);
    public static final int DEFAULT_MAX_UTTERANCES = 100_000;

    private final ModelSettings settings;
    private final AudioTask task;
    private final Duration idleTimeout;
    private final int maxUtterances;
    private final InputProbe probe;
    private final Consumer<String> warnings;

    private AudioInference(
            ModelSettings settings,
            AudioTask task,
            Duration idleTimeout,
            int maxUtterances,
            InputProbe probe,
            Consumer<String> warnings) {
        this.settings = settings;
        this.task = task;
        this.idleTimeout = idleTimeout;
        this.maxUtterances = maxUtterances;
        this.probe = probe;
        this.warnings = warnings;
    }

    /** A task on the model at a location that {@link ModelSettings#of} takes. */
    public static AudioInference of(String model, AudioTask task) {
        return of(ModelSettings.of(model), task);
    }

    /** With a batch size above 1, the chunks of that many streams share a run. */
    public static AudioInference of(ModelSettings model, AudioTask task) {
        return new AudioInference(
                model,
                task,
                DEFAULT_IDLE_TIMEOUT,
                DEFAULT_MAX_UTTERANCES,
                InputProbe.NONE,
                LoggerFactory.getLogger(AudioInference.class)::warn);
    }

    /**
     * How long an utterance may go without a chunk. Time counts only while the job has caught up with its input and
     * the {@linkplain #withInputProbe probe} succeeds. It starts again at a restore.
     */
    public AudioInference withIdleTimeout(Duration idleTimeout) {
        if (idleTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("the idle timeout must be at least 1 ms");
        }
        return new AudioInference(settings, task, idleTimeout, maxUtterances, probe, warnings);
    }

    /**
     * How many utterances each subtask keeps open, and how many ended ones it remembers in order to recognize repeats.
     * A chunk that would open one more fails as {@code too-large}. Of the ended ones, the oldest are forgotten.
     */
    public AudioInference withMaxUtterances(int maxUtterances) {
        if (maxUtterances < 1) {
            throw new IllegalArgumentException("the number of utterances must be at least 1");
        }
        return new AudioInference(settings, task, idleTimeout, maxUtterances, probe, warnings);
    }

    /**
     * Keeps an outage of the source from ending utterances as idle. It is needed for a source that waits out an outage
     * without telling Flink, as Kafka's does.
     */
    public AudioInference withInputProbe(InputProbe probe) {
        return new AudioInference(settings, task, idleTimeout, maxUtterances, probe, warnings);
    }

    /**
     * Receives the client's warning that the model cannot stream. By default it is logged.
     *
     * @hidden
     */
    @Internal
    public AudioInference withWarnings(Consumer<String> warnings) {
        return new AudioInference(settings, task, idleTimeout, maxUtterances, probe, warnings);
    }

    /**
     * Keys the records by stream, and decodes them. Give the result a uid, so that savepoints find its state.
     *
     * @param stream names a record's stream; null or the empty name makes the record a failure
     * @throws ModelException if the model cannot be read, or does not suit the task
     */
    public <T> SingleOutputStreamOperator<Prediction<T, SoundPiece>> applyTo(
            DataStream<T> records, KeySelector<T, @Nullable String> stream, ChunkOf<T> chunks) {
        StreamExecutionEnvironment env = records.getExecutionEnvironment();
        if (!FlinkRuntime.isStreaming(env)) {
            throw new IllegalArgumentException(
                    "audio needs execution.runtime-mode STREAMING, which keeps chunks in order");
        }
        ModelHandle handle = ModelHandle.ship(settings, Map.of(), this::openOnClient, ModelHandle.cacheOf(env));
        KeySelector<T, @Nullable String> name = FlinkRuntime.clean(env, stream);
        // An unaligned checkpoint stores the chunks in flight under the heartbeats' generated id. A uid, or one more
        // operator before the shuffle, would change that id, and stored checkpoints would no longer restore.
        return IdleClock.withHeartbeats(records, idleTimeout, probe)
                .keyBy(record -> Objects.requireNonNullElse(name.getKey(record), AudioOperator.NO_STREAM), Types.STRING)
                .transform(
                        "Millrace audio",
                        Inference.predictionType(records.getType(), SoundPiece.class),
                        new AudioOperator<>(
                                handle,
                                task,
                                FlinkRuntime.clean(env, chunks),
                                records.getType(),
                                idleTimeout,
                                maxUtterances));
    }

    private AudioDecoder openOnClient(TaskContext context, Leases leases) {
        AudioDecoder decoder = AudioDecoder.open(task, context, leases);
        if (decoder.streaming().way() == Streaming.Way.HOLD) {
            warnings.accept(settings.redacted().location() + " cannot stream: "
                    + decoder.streaming().detail());
        }
        return decoder;
    }
}
