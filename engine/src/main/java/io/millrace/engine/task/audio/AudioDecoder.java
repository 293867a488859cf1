package io.millrace.engine.task.audio;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.ChunkPlanner;
import io.millrace.engine.internal.chunked.ChunkSignature;
import io.millrace.engine.internal.chunked.ChunkedModel;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.internal.task.FailureStreak;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes utterances chunk by chunk, to the samples that the model gives for each as a whole. The caller keeps each
 * stream's state, so one decoder serves any number of them, on one thread at a time.
 *
 * <pre>{@code
 * try (AudioDecoder decoder = AudioDecoder.open(task, Model.read("vocoder.onnx"))) {
 *     AudioState state = decoder.start();
 *     for (Tensor chunk : chunks) {
 *         AudioDecoder.Decoded decoded = decoder.decode(state, chunk);
 *         play(decoded.sound());
 *         state = decoded.state();
 *     }
 *     play(decoder.flush(state));
 * }
 * }</pre>
 */
public final class AudioDecoder implements AutoCloseable {
    private static final int FINGERPRINT_LENGTH = 16;
    private static final int MAX_BATCHED_CHUNK_BYTES = 16 << 10;

    /**
     * A stream's next time steps.
     *
     * @param steps as the model takes them, with or without the batch axis; null for none
     * @param last whether the utterance ends with them, so that its tail is wanted too
     */
    public record Chunk(AudioState state, @Nullable Tensor steps, boolean last) {}

    /** The samples that a chunk finished, which may be none, and the state for the next. */
    public record Decoded(Sound sound, AudioState state) {}

    private final Leases leases;
    private final ChunkedModel streamer;
    private final AudioState start;
    private final String output;
    private final int sampleRate;
    private final Duration timeout;
    private final Limits limits;
    private final FailureStreak streak;

    private AudioDecoder(AudioTask task, TaskContext context, Leases leases) {
        TensorRoles wiring = task.wiringOf(context.model());
        this.leases = leases;
        sampleRate = task.sampleRateOf(context.model());
        streamer = ChunkPlanner.open(context, leases, wiring);
        if (streamer.signature().multichannel().contains(wiring.output().name())) {
            throw AudioTask.notMono(context.model(), wiring);
        }
        String layout = Sha256.of(streamer.layout()).substring(0, FINGERPRINT_LENGTH);
        start = new AudioState(context.model().id(), layout, ChunkState.EMPTY);
        output = wiring.output().name();
        timeout = context.options().timeout();
        limits = context.limits();
        streak = new FailureStreak(leases, timeout);
    }

    public static AudioDecoder open(AudioTask task, Model model) {
        return open(task, model, EngineOptions.DEFAULT, Limits.DEFAULT);
    }

    /** Chooses the streaming strategy for the model and loads it, or throws a {@link ModelException}. */
    public static AudioDecoder open(AudioTask task, Model model, EngineOptions options, Limits limits) {
        Leases leases = new Leases(Leases.EngineProvider.UNSHARED);
        return open(task, leases.context(model, Model::read, options, limits), leases);
    }

    /**
     * Opens a task in a context of the leases, which the decoder then owns.
     *
     * @hidden
     */
    @Internal
    public static AudioDecoder open(AudioTask task, TaskContext context, Leases leases) {
        try {
            return new AudioDecoder(task, context, leases);
        } catch (RuntimeException | Error e) {
            leases.close();
            throw e;
        }
    }

    /** The {@link Model#id} of the model. */
    public String modelId() {
        return start.modelId();
    }

    public int sampleRate() {
        return sampleRate;
    }

    public Streaming streaming() {
        return streamer.description();
    }

    /**
     * The time axes of the model's input and outputs.
     *
     * @hidden
     */
    @Internal
    public ChunkSignature signature() {
        return streamer.signature();
    }

    /**
     * Whether a chunk of this size should join a batch. Only models with derived state share a run, and only short
     * chunks gain by it. The sound of a whole batch is in memory at once, so each chunk gets a share of the limit.
     *
     * @hidden
     */
    @Internal
    public boolean canBatch(int chunkBytes, int batchSize) {
        if (streaming().way() != Streaming.Way.STATE || chunkBytes > MAX_BATCHED_CHUNK_BYTES) {
            return false;
        }
        long valuesPerStep = Math.abs(Arrays.stream(signature().input().shape()).reduce(1, Math::multiplyExact));
        return chunkBytes / valuesPerStep * signature().outputBytesPerStep() <= limits.maxTensorBytes() / batchSize;
    }

    /** The state before an utterance's first chunk. */
    public AudioState start() {
        return start;
    }

    /** Reads a chunk that is an {@code .npy} array, within the limits, or throws a {@link RecordException}. */
    public Tensor read(byte @Nullable [] record) {
        return Npy.read(limits.check(record), limits);
    }

    /** Decodes the next time steps, or throws a {@link RecordException}. The given state stays usable. */
    public Decoded decode(AudioState state, Tensor steps) {
        return decodeAll(List.of(new Chunk(state, steps, false))).get(0).answerOrThrow();
    }

    /** Ends an utterance, and gives the samples that were waiting for later input. */
    public Sound flush(AudioState state) {
        return decodeAll(List.of(new Chunk(state, null, true)))
                .get(0)
                .answerOrThrow()
                .sound();
    }

    /**
     * Decodes chunks of different streams, and returns their outcomes in order. They share a run if the state is
     * derived. A bad chunk fails alone.
     *
     * @throws ModelException if the model or the machine has stopped working
     */
    public List<Outcome<Decoded>> decodeAll(List<Chunk> chunks) {
        long startNanos = System.nanoTime();
        List<Outcome<Decoded>> outcomes;
        try {
            List<ChunkInput> inputs = chunks.stream().map(this::input).toList();
            long prepareNanos = System.nanoTime() - startNanos;
            List<Decoded> decoded = streamer.advance(inputs, timeout).stream()
                    .map(this::decoded)
                    .toList();
            long totalNanos = System.nanoTime() - startNanos;
            outcomes = decoded.stream()
                    .map(one -> new Outcome<>(one, null, prepareNanos, totalNanos - prepareNanos, totalNanos))
                    .toList();
        } catch (RecordException e) {
            if (chunks.size() > 1) {
                return chunks.stream()
                        .flatMap(chunk -> decodeAll(List.of(chunk)).stream())
                        .toList();
            }
            outcomes = List.of(new Outcome<>(null, e.failure(), 0, 0, System.nanoTime() - startNanos));
        }
        outcomes.forEach(outcome -> streak.observe(outcome.failure()));
        return outcomes;
    }

    @Override
    public void close() {
        leases.close();
    }

    private ChunkInput input(Chunk chunk) {
        AudioState state = chunk.state();
        if (!state.modelId().equals(modelId())) {
            throw new RecordException(
                    FailureKind.MODEL_CHANGED,
                    "the utterance began on the model " + state.modelId() + ", which is gone");
        } else if (!state.layout().equals(start.layout())) {
            throw new RecordException(
                    FailureKind.MODEL_CHANGED, "the utterance began when the model's state was laid out otherwise");
        }
        ChunkSignature signature = streamer.signature();
        Tensor steps = chunk.steps() == null
                ? signature.emptyChunk()
                : AudioTask.fit(signature.input(), chunk.steps(), limits);
        if (steps.length(signature.timeAxis()) * signature.outputBytesPerStep() > limits.maxTensorBytes()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the sound of " + steps + " would be over " + limits.maxTensorBytes()
                            + " bytes; send shorter chunks");
        }
        return new ChunkInput(state.contents(), steps, chunk.last());
    }

    private Decoded decoded(ChunkResult result) {
        return new Decoded(
                AudioTask.sound(result.outputs().get(output), sampleRate),
                new AudioState(modelId(), start.layout(), result.state()));
    }
}
