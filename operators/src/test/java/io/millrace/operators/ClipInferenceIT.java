package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.testing.Pictures;
import io.millrace.video.internal.source.VideoWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClipInferenceIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = LoopbackCluster.extension();

    @TempDir
    Path folder;

    public record Clip(String camera, long startMs, byte[] bytes) {}

    /** Answers with a grey picture's brightness in twenties, and refuses a very bright one. */
    record Brightness() implements PictureTask<Long> {
        @Override
        public Class<Long> answerType() {
            return Long.class;
        }

        @Override
        public PictureHandler<Long> openForPictures(TaskContext context) {
            return picture -> {
                long level = Math.round((picture.rgb(0, 0) & 0xff) / 20.0);
                if (level > 10) {
                    throw new RecordException(FailureKind.BAD_SHAPE, "too bright");
                }
                return new Step.Done<>(level);
            };
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aClipGivesItsFramesOrOneFailure(int batchSize) throws Exception {
        byte[] good = clip(0);
        DataStream<Clip> clips = environment()
                .fromData(
                        new Clip("first", 1000, good),
                        new Clip("cut", 2000, Arrays.copyOf(good, good.length - 9)),
                        new Clip("last frame fails", 3000, clip(7)),
                        new Clip("empty", 4000, null),
                        new Clip("second", 5100, good));
        ModelSettings model =
                ModelSettings.of("builtin:shapes").withOptions(EngineOptions.DEFAULT.withBatchSize(batchSize));

        DataStream<String> lines = Inference.of(model, new Brightness())
                .applyToClips(clips, Clip::bytes, Clip::startMs)
                .process(new Describe());

        assertThat(lines.executeAndCollect(100))
                .containsExactly(
                        "first 1/3 32x16 at 1000: 0",
                        "first 2/3 32x16 at 1200: 2",
                        "first 3/3 32x16 at 1400: 4",
                        "cut at 2000: CORRUPT",
                        "last frame fails at 3000: BAD_SHAPE",
                        "empty at 4000: EMPTY",
                        "second 1/3 32x16 at 5200: 1",
                        "second 2/3 32x16 at 5400: 3",
                        "second 3/3 32x16 at 5600: 5");
    }

    @Test
    void refusesATaskThatTakesNoPictures() {
        DataStream<Clip> clips = environment().fromData(new Clip("door", 0, new byte[1]));

        assertThatThrownBy(() -> Inference.of("builtin:shapes", new TensorTask())
                        .applyToClips(clips, Clip::bytes, Clip::startMs))
                .hasMessageContaining("only a PictureTask");
    }

    private static StreamExecutionEnvironment environment() {
        return StreamExecutionEnvironment.getExecutionEnvironment(
                        Configuration.fromMap(Map.of("pipeline.generic-types", "false")))
                .setParallelism(1);
    }

    /** Six frames, a tenth of a second apart, each one level brighter. */
    private byte[] clip(int firstLevel) throws IOException {
        Path file = folder.resolve("clip.mp4");
        try (VideoWriter writer = new VideoWriter(file, 1)) {
            for (int n = 0; n < 6; n++) {
                int grey = 20 * (firstLevel + n);
                writer.write(Pictures.of(32, 16, (x, y) -> grey * 0x010101), 100L * n);
            }
        }
        return Files.readAllBytes(file);
    }

    private static final class Describe extends ProcessFunction<Prediction<ClipFrame<Clip>, Long>, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(Prediction<ClipFrame<Clip>, Long> p, Context context, Collector<String> out) {
            ClipFrame<Clip> frame = p.record();
            if (p.failed()) {
                out.collect(frame.clip().camera() + " at " + frame.timestampMs() + ": "
                        + p.failure().kind());
                return;
            }
            assertThat(context.timestamp()).isEqualTo(frame.timestampMs());
            out.collect(frame.clip().camera() + " " + (frame.index() + 1) + "/" + frame.count() + " " + frame.width()
                    + "x" + frame.height() + " at " + frame.timestampMs() + ": " + p.answer());
        }
    }
}
