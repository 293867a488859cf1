package io.millrace.engine.task.audio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.TinyVocoder;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class AudioDecoderTest {
    private static final AudioTask TASK = AudioTask.builder().build();
    private static final AudioTask CARRYING =
            AudioTask.builder().sampleRate(10).state("before", "after").build();
    private static final Model MODEL = Models.of(TinyVocoder.graph(1), TinyVocoder.METADATA, List.of());
    private static final AudioDecoder DECODER = AudioDecoder.open(TASK, MODEL);

    @AfterAll
    static void close() {
        DECODER.close();
    }

    @Test
    void aStateThatWentThroughBytesGivesTheRestOfTheSound() throws IOException {
        AudioDecoder.Decoded first = DECODER.decode(DECODER.start(), steps(1, 2, 3));
        AudioDecoder.Decoded second =
                DECODER.decode(AudioState.fromBytes(first.state().toBytes()), steps(4));

        float[] whole = TinyVocoder.sound(1, 1, 2, 3, 4);
        assertThat(first.sound()).isEqualTo(new Sound(Arrays.copyOfRange(whole, 0, 4), TinyVocoder.SAMPLE_RATE));
        assertThat(second.sound().samples()).containsExactly(Arrays.copyOfRange(whole, 4, 6));
        assertThat(DECODER.flush(second.state()).samples()).containsExactly(Arrays.copyOfRange(whole, 6, 8));
    }

    @Test
    void anUtteranceOfNoStepsHasNoSound() {
        assertThat(DECODER.flush(DECODER.start()).samples()).isEmpty();
    }

    @Test
    void theTaskDecodesAWholeUtterance() {
        try (Predictor<Sound> predictor = Predictor.open(TASK, MODEL)) {
            assertThat(predictor.predict(TinyVocoder.npy(1, 2, 3)).samples())
                    .containsExactly(TinyVocoder.sound(1, 1, 2, 3));
        }
    }

    @Test
    void aBadChunkFailsAlone() {
        List<Tensor> chunks = List.of(
                Tensor.zeros(DataType.FLOAT32, 1, 2, 3),
                steps(1, 2).cast(DataType.FLOAT64),
                steps(1, 2).cast(DataType.INT16),
                steps(1, Float.NaN));
        List<Outcome<AudioDecoder.Decoded>> outcomes = DECODER.decodeAll(chunks.stream()
                .map(steps -> new AudioDecoder.Chunk(DECODER.start(), steps, true))
                .toList());

        assertThat(outcomes)
                .extracting(outcome ->
                        outcome.failure() == null ? null : outcome.failure().kind())
                .containsExactly(FailureKind.BAD_SHAPE, null, FailureKind.BAD_SHAPE, FailureKind.CORRUPT);
        assertThat(outcomes.get(1).answer().sound().samples()).containsExactly(TinyVocoder.sound(1, 1, 2));
    }

    @Test
    void stateFromAnotherModelOrLayoutIsRefused() {
        AudioState own = DECODER.decode(DECODER.start(), steps(1)).state();
        for (AudioState foreign : List.of(
                new AudioState("sha256:other", own.layout(), own.contents()),
                new AudioState(own.modelId(), "other", own.contents()))) {
            assertFails(() -> DECODER.flush(foreign), FailureKind.MODEL_CHANGED);
        }
    }

    @Test
    void stateFromALaterReleaseOrCutShortIsRefused() {
        byte[] bytes = DECODER.start().toBytes();
        assertThatThrownBy(() -> AudioState.fromBytes(Arrays.copyOf(bytes, 9))).isInstanceOf(EOFException.class);
        bytes[0]++;
        assertThatThrownBy(() -> AudioState.fromBytes(bytes)).hasMessageContaining("later release");
    }

    @Test
    void theSampleRateIsNeededOnceAndMustAgree() {
        assertThatThrownBy(() -> AudioDecoder.open(TASK, Models.of(TinyVocoder.graph(1))))
                .hasMessageContaining("set audio.sample-rate");
        assertThatThrownBy(() ->
                        AudioDecoder.open(AudioTask.builder().sampleRate(16000).build(), MODEL))
                .hasMessageContaining("its sample rate is 8000");
    }

    @Test
    void aChunkWhoseSoundWouldPassTheLimitIsRefused() {
        try (AudioDecoder small = AudioDecoder.open(TASK, MODEL, EngineOptions.DEFAULT, new Limits(4096, 1, 4096, 8))) {
            assertFails(() -> small.decode(small.start(), steps(new float[513])), FailureKind.TOO_LARGE);
        }
    }

    @Test
    void aChunkThatWouldPassTheLimitInTheModelsTypeIsRefused() {
        Limits limits = new Limits(4096, 1, 4096, 8);
        try (Predictor<Sound> predictor = Predictor.open(TASK, MODEL, EngineOptions.DEFAULT, limits)) {
            assertThatThrownBy(() -> predictor.predict(Npy.write(Tensor.zeros(DataType.FLOAT16, 1, 1025))))
                    .isInstanceOf(RecordException.class)
                    .hasMessageContaining("4100 bytes as float32");
        }
    }

    @Test
    void aBatchTakesOnlyChunksWhoseSoundFitsTheLimitTogether() {
        try (AudioDecoder small = AudioDecoder.open(TASK, MODEL, EngineOptions.DEFAULT, new Limits(4096, 1, 4096, 8))) {
            assertThat(small.canBatch(64, 8)).isTrue();
            assertThat(small.canBatch(65, 8)).isFalse();
        }
    }

    @Test
    void aHeldUtteranceHasALimit() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, -1));
        graph.output(graph.add("Sub", x, graph.add("ReduceMean", x)), TensorSpec.unknown("y"));
        Model model = Models.of(graph.build(), TinyVocoder.METADATA, List.of());
        try (AudioDecoder held = AudioDecoder.open(TASK, model, EngineOptions.DEFAULT, new Limits(4096, 1, 4096, 8))) {
            AudioState state = held.decode(
                            held.decode(held.start(), steps(1, 2)).state(), steps(6))
                    .state();
            assertThat(held.flush(state).samples()).containsExactly(-2, -1, 3);
            assertFails(() -> held.decode(state, steps(new float[1022])), FailureKind.TOO_LARGE);
        }
    }

    @Test
    void aModelsOwnStateIsCarriedByAMapping() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String sum = graph.add(
                "Add",
                graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 2)),
                graph.input(TensorSpec.of("before", DataType.FLOAT32, -1, 2)));
        String rate = graph.node("Cast", graph.input(TensorSpec.of("sr", DataType.INT64)))
                .with("to", DataType.FLOAT32)
                .output();
        graph.output(sum, TensorSpec.unknown("after"));
        graph.output(graph.add("Mul", sum, rate), TensorSpec.unknown("y"));
        Model model = Models.of(graph.build());

        AudioTask.Builder task = AudioTask.builder().sampleRate(10);
        assertThatThrownBy(() -> AudioDecoder.open(task.build(), model)).hasMessageContaining("audio.state");
        try (AudioDecoder summing =
                AudioDecoder.open(task.state("before", "after").build(), model)) {
            AudioDecoder.Decoded second =
                    summing.decode(summing.decode(summing.start(), steps(1, 2)).state(), steps(3, 4));
            assertThat(second.sound().samples()).containsExactly(40, 60);
            assertThat(summing.flush(second.state()).samples()).isEmpty();
            assertThat(summing.streaming().way()).isEqualTo(Streaming.Way.CARRY);
        }
    }

    @Test
    void aCarriedModelMayHaveTimeBeforeItsChannels() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, -1, 2));
        String before = graph.input(TensorSpec.of("before", DataType.FLOAT32, 1));
        graph.output(graph.add("Reshape", graph.add("Add", x, before), graph.ints(-1)), TensorSpec.unknown("y"));
        graph.output(graph.add("Add", before, graph.scalar(10)), TensorSpec.unknown("after"));
        try (AudioDecoder decoder = AudioDecoder.open(CARRYING, Models.of(graph.build()))) {
            Tensor frames = steps(1, 2, 3, 4).reshape(2, 2);
            AudioState state = decoder.decode(decoder.start(), frames).state();
            assertThat(decoder.decode(state, frames).sound().samples()).containsExactly(11, 12, 13, 14);
        }
    }

    @Test
    void aModelThatTakesTheSampleRateStillRemembersEarlierChunks() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 1, -1));
        String rate = graph.node("Cast", graph.input(TensorSpec.of("sr", DataType.INT64)))
                .with("to", DataType.FLOAT32)
                .output();
        String pairs = graph.node("Conv", x, graph.constant(steps(1, 1).reshape(1, 1, 2)))
                .with("pads", new int[] {1, 0})
                .output();
        graph.output(graph.add("Mul", pairs, rate), TensorSpec.unknown("y"));
        try (AudioDecoder decoder =
                AudioDecoder.open(AudioTask.builder().sampleRate(10).build(), Models.of(graph.build()))) {
            AudioState state = decoder.decode(decoder.start(), steps(1, 2)).state();
            assertThat(decoder.decode(state, steps(3, 4)).sound().samples()).containsExactly(50, 70);
        }
    }

    @Test
    void stereoIsRefusedWhereTheModelDoesNotDeclareIt() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, -1, -1));
        graph.output(graph.node("Concat", x, x).with("axis", 1).output(), TensorSpec.unknown("y"));
        Model model = Models.of(graph.build(), TinyVocoder.METADATA, List.of());
        assertThatThrownBy(() -> AudioDecoder.open(TASK, model)).hasMessageContaining("not mono");
    }

    @Test
    void stereoIsRefusedWithItsChannelsLast() {
        Model declared = stereo(TensorSpec.of("x", DataType.FLOAT32, 1, -1, 1));
        assertThatThrownBy(() -> Predictor.open(TASK, declared)).hasMessageContaining("not mono");

        Model undeclared = stereo(new TensorSpec(
                "x",
                DataType.FLOAT32,
                Stream.of("batch", "time", "channels")
                        .map(TensorSpec.Axis::free)
                        .toList()));
        assertThatThrownBy(() -> AudioDecoder.open(TASK, undeclared)).hasMessageContaining("not mono");
        try (Predictor<Sound> whole = Predictor.open(TASK, undeclared)) {
            assertFails(() -> whole.predict(Npy.write(steps(1, 2, 3).reshape(3, 1))), FailureKind.BAD_SHAPE);
        }
    }

    @Test
    void theBatchAxisMayBeLeftOutWhereItIsTheOnlyFreeOne() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        graph.output(
                graph.add("Neg", graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, 2))), TensorSpec.unknown("y"));
        try (Predictor<Sound> whole = Predictor.open(TASK, Models.of(graph.build(), TinyVocoder.METADATA, List.of()))) {
            assertThat(whole.predict(Npy.write(steps(1, 2))).samples()).containsExactly(-1, -2);
        }
    }

    @Test
    void carriedStateThatGrowsHasALimit() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1));
        String before = graph.input(TensorSpec.of("before", DataType.FLOAT32, -1));
        graph.output(graph.add("Neg", x), TensorSpec.unknown("y"));
        graph.output(graph.node("Concat", before, x).with("axis", 0).output(), TensorSpec.unknown("after"));
        try (AudioDecoder growing = AudioDecoder.open(
                CARRYING, Models.of(graph.build()), EngineOptions.DEFAULT, Limits.DEFAULT.withMaxTensorBytes(4096))) {
            AudioState full =
                    growing.decode(growing.start(), steps(new float[1023])).state();
            assertFails(() -> growing.decode(full, steps(1)), FailureKind.TOO_LARGE);
        }
    }

    @Test
    void aCarriedModelWithNoBatchMayHaveTimeFirst() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, -1, 2));
        String before = graph.input(TensorSpec.of("before", DataType.FLOAT32, 2));
        graph.output(graph.add("MatMul", x, before), TensorSpec.unknown("y"));
        graph.output(graph.add("Add", before, graph.scalar(1)), TensorSpec.unknown("after"));
        try (AudioDecoder decoder = AudioDecoder.open(CARRYING, Models.of(graph.build()))) {
            AudioState state = decoder.decode(decoder.start(), steps(1, 2)).state();
            assertThat(decoder.decode(state, steps(1, 2, 3, 4).reshape(2, 2))
                            .sound()
                            .samples())
                    .containsExactly(3, 7);
        }
    }

    @Test
    void sixteenBitSamplesAreClippedAndNeverWrapped() {
        float[] samples = {0.5f, 1, 3, -1, -1e30f};
        short[] written = new short[samples.length];
        ByteBuffer.wrap(Pcm.S16LE.encode(samples, 0, samples.length))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asShortBuffer()
                .get(written);
        assertThat(written).containsExactly(new short[] {16384, 32767, 32767, -32768, -32768});
    }

    private static Model stereo(TensorSpec input) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(input);
        graph.output(graph.node("Concat", x, x).with("axis", 2).output(), TensorSpec.unknown("y"));
        return Models.of(graph.build(), TinyVocoder.METADATA, List.of());
    }

    private static Tensor steps(float... values) {
        return Tensor.of(values, values.length);
    }

    private static void assertFails(Runnable call, FailureKind kind) {
        assertThatThrownBy(call::run).isInstanceOfSatisfying(RecordException.class, e -> assertThat(e.kind())
                .isEqualTo(kind));
    }
}
