package io.millrace.engine.task.audio;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.chunked.ChunkSignature;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A vocoder, or any model from frames in time to samples. As a {@link Task} it takes a whole utterance as one
 * {@code .npy} array; an {@link AudioDecoder} streams it with the same settings.
 *
 * <pre>{@code
 * AudioTask vocoder = AudioTask.builder().sampleRate(44_100).build();
 * AudioTask vad = AudioTask.builder().sampleRate(16_000).state("state", "stateN").build();
 * }</pre>
 */
public final class AudioTask implements Task<Sound> {
    private static final long serialVersionUID = 1L;
    private static final List<String> RATE_KEYS = List.of("sample_rate", "sampling_rate", "sampleRate", "sample-rate");

    private final int sampleRate;
    private final TreeMap<String, String> state;

    private AudioTask(Builder builder) {
        sampleRate = builder.sampleRate;
        state = new TreeMap<>(builder.state);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Class<Sound> answerType() {
        return Sound.class;
    }

    @Override
    public Handler<Sound> open(TaskContext context) {
        int rate = sampleRateOf(context.model());
        TensorRoles wiring = wiringOf(context.model());
        Engine engine = context.load(context.model());
        Limits limits = context.limits();
        return record -> Step.run(
                engine,
                wiring.inputs(fit(wiring.input(), Npy.read(record, limits), limits), List.of()),
                outputs -> sound(outputs.get(wiring.output().name()), rate));
    }

    /** The model's own sample rate, from its metadata or from this task, which must agree. */
    int sampleRateOf(Model model) {
        Optional<Integer> stated = RATE_KEYS.stream()
                .map(key -> model.metadata().getOrDefault(key, "").strip())
                .filter(text -> text.matches("[1-9]\\d{0,8}(\\.0*)?"))
                .map(text -> Double.valueOf(text).intValue())
                .findFirst();
        if (stated.isPresent() && sampleRate != 0 && stated.get() != sampleRate) {
            throw model.refusal("its sample rate is " + stated.get() + ", but audio.sample-rate is " + sampleRate
                    + "; sound is not resampled, so leave the setting out");
        } else if (stated.isEmpty() && sampleRate == 0) {
            throw model.refusal(
                    "it does not say its sample rate; set audio.sample-rate to the one that it was made for");
        }
        return stated.orElse(sampleRate);
    }

    TensorRoles wiringOf(Model model) {
        TensorRoles wiring = TensorRoles.of(model, state, sampleRateOf(model));
        if (hasChannels(wiring.output().shape()) || !wiring.output().type().isFloating()) {
            throw notMono(model, wiring);
        }
        return wiring;
    }

    /** Whether more than one axis is long. A dynamic first axis may be the batch, and any other counts as time. */
    private static boolean hasChannels(long[] shape) {
        boolean dynamicTime = Arrays.stream(shape).skip(1).anyMatch(length -> length < 0);
        return Arrays.stream(shape).filter(length -> length > 1).count() > (dynamicTime ? 0 : 1);
    }

    /** Converts an array to the input's shape and type. A wider type must not take it past the tensor limit. */
    static Tensor fit(TensorSpec input, Tensor array, Limits limits) {
        long sizeBytes = input.type().sizeBytes(array.count());
        if (sizeBytes > limits.maxTensorBytes()) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    array + " takes " + sizeBytes + " bytes as " + input.type() + "; the limit is "
                            + limits.maxTensorBytes());
        }
        return ChunkSignature.fit(input, array);
    }

    static ModelException notMono(Model model, TensorRoles wiring) {
        return model.refusal("its output " + wiring.output() + " is not mono sound; the tensor task takes any model");
    }

    static Sound sound(@Nullable Tensor output, int sampleRate) {
        if (output != null && hasChannels(output.shape())) {
            throw new RecordException(
                    FailureKind.BAD_SHAPE, "the model gave " + output + " for this input, which is not mono sound");
        }
        float[] samples = output == null ? new float[0] : output.floats();
        for (float sample : samples) {
            if (!Float.isFinite(sample)) {
                throw new RecordException(FailureKind.INFERENCE, "the model gave " + sample + " for this input");
            }
        }
        return new Sound(samples, sampleRate);
    }

    /** The settings of an {@link AudioTask}. */
    public static final class Builder {
        private final Map<String, String> state = new HashMap<>();
        private int sampleRate;

        private Builder() {}

        /** The model's own rate in hertz. It is needed where the model does not say, and refused where it says otherwise. */
        public Builder sampleRate(int sampleRate) {
            if (sampleRate < 1) {
                throw new IllegalArgumentException("the sample rate must be at least 1");
            }
            this.sampleRate = sampleRate;
            return this;
        }

        /** For a model that passes its own state: an input that starts as zeros, and then gets an output of the chunk before. */
        public Builder state(String input, String output) {
            state.put(input, output);
            return this;
        }

        public AudioTask build() {
            return new AudioTask(this);
        }
    }
}
