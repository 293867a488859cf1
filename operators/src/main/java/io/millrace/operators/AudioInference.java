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
import io.millrace.operators.internal.audio.BacklogSignal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ExecutionOptions;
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
 * no chunk caused, such as an {@link End#IDLE}, comes with the utterance's latest record. For whole utterances, give
 * the same task to {@link Inference}.
 */
public final class AudioInference {
    public static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(1);

    private final ModelSettings settings;
    private final AudioTask task;
    private final Duration idleTimeout;
    private final Consumer<String> warnings;

    private AudioInference(ModelSettings settings, AudioTask task, Duration idleTimeout, Consumer<String> warnings) {
        this.settings = settings;
        this.task = task;
        this.idleTimeout = idleTimeout;
        this.warnings = warnings;
    }

    /** A task on the model at a location that {@link ModelSettings#of} takes. */
    public static AudioInference of(String model, AudioTask task) {
        return of(ModelSettings.of(model), task);
    }

    /** With a batch size above 1, the chunks of that many streams share a run. */
    public static AudioInference of(ModelSettings model, AudioTask task) {
        return new AudioInference(
                model, task, DEFAULT_IDLE_TIMEOUT, LoggerFactory.getLogger(AudioInference.class)::warn);
    }

    /**
     * How long an utterance may go without a chunk. Time counts only while the job is waiting for input, and starts
     * again at a restore.
     */
    public AudioInference withIdleTimeout(Duration idleTimeout) {
        if (idleTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("the idle timeout must be at least 1 ms");
        }
        return new AudioInference(settings, task, idleTimeout, warnings);
    }

    /**
     * Who is told on the client that the model cannot stream. By default that is the log.
     *
     * @hidden
     */
    @Internal
    public AudioInference withWarnings(Consumer<String> warnings) {
        return new AudioInference(settings, task, idleTimeout, warnings);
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
        if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.STREAMING) {
            throw new IllegalArgumentException(
                    "audio needs execution.runtime-mode STREAMING, which keeps chunks in order");
        }
        ModelHandle handle = ModelHandle.ship(settings, List.of(), this::tryOut, ModelHandle.cacheOf(env));
        KeySelector<T, @Nullable String> name = env.clean(stream);
        return records.transform("Signal backlog", records.getType(), new BacklogSignal<T>(idleTimeout))
                .setParallelism(records.getParallelism())
                .keyBy(record -> Objects.requireNonNullElse(name.getKey(record), AudioOperator.NO_STREAM), Types.STRING)
                .transform(
                        "Millrace audio",
                        Inference.predictionType(records.getType(), SoundPiece.class),
                        new AudioOperator<>(handle, task, env.clean(chunks), records.getType(), idleTimeout));
    }

    private AudioDecoder tryOut(TaskContext context, Leases leases) {
        AudioDecoder decoder = AudioDecoder.open(task, context, leases);
        if (decoder.streaming().way() == Streaming.Way.HOLD) {
            warnings.accept(settings.location() + " cannot stream: "
                    + decoder.streaming().detail());
        }
        return decoder;
    }
}
