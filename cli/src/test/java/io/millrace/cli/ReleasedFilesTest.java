package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.Tensors;
import io.millrace.jobs.internal.FlinkOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.JobTopics;
import io.millrace.operators.ModelSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Files as the first release wrote them. They are never changed or made again: a new format gets new files. */
class ReleasedFilesTest {
    private static final Path FIRST = Path.of("src/test/resources/released/1");

    /** The model is {@code y[i] = max(0, x[i] + i)}, with 300 elements. */
    @Test
    void theFirstEngineFileOpensWholeThroughTheFirstTensorJob() {
        Job job = Job.read(FIRST.resolve("tensor.yaml"), List.of());
        Model model = Model.read(job.task().model().location());
        float[] x = new float[300];
        Arrays.fill(x, -100);

        assertThat(model.id()).isEqualTo("sha256:f95e4bc376e253522a24efc1ee943a993aa3a2ef07674767ed166942d302cf57");
        assertThat(model.labels()).containsExactly("low", "high");
        assertThat(model.metadata()).containsEntry("image_threshold", "0.5");
        try (Predictor<Tensors> predictor = Predictor.open(new TensorTask(), model)) {
            assertThat(predictor
                            .predict(Npy.write(Tensor.of(x, 1, 300)))
                            .get("y")
                            .longs())
                    .containsExactly(LongStream.range(0, 300)
                            .map(i -> Math.max(0, i - 100))
                            .toArray());
        }
        // Offsets and transactions are found again by these names.
        assertThat(List.of(job.kafka().groupId(), job.kafka().transactionalIdPrefix()))
                .containsOnly("millrace-tensor-readings-answers");
        assertThat(job.kafka().topics().deadLetters()).isEqualTo("readings.dead");
    }

    @Test
    void theFirstDetectJobFileMeansTheSame() {
        Job job = Job.read(FIRST.resolve("detect.yaml"), List.of());
        ModelSettings model = job.task().model();
        Scene scene = Scene.draw(5);

        assertThat(job.kafka().topics())
                .isEqualTo(new JobTopics(List.of("front", "back"), "detections", "refused", null));
        assertThat(job.kafka().isBounded()).isTrue();
        assertThat(job.kafka().clients().isExactlyOnce()).isFalse();
        assertThat(job.kafka().clients().consumer()).containsEntry("max.poll.records", "7");
        assertThat(FlinkOptions.of(job.task().settings()).toMap()).containsEntry("parallelism.default", "3");
        assertThat(model.limits()).isEqualTo(new Limits(8 << 20, 9_000_000, 16 << 20, 32));
        assertThat(List.of(model.options().timeout(), model.refresh(), model.batchWait()))
                .containsExactly(Duration.ofSeconds(5), Duration.ofSeconds(30), Duration.ofMillis(20));
        try (Predictor<?> predictor =
                job.task().open(job.task().type().task(job.task().settings()))) {
            assertThat(((Detections) predictor.predict(scene.jpeg())).detections())
                    .extracting(Detection::label)
                    .isNotEmpty()
                    .isEqualTo(scene.shapes().stream()
                            .map(Scene.Shape::label)
                            .filter("circle"::equals)
                            .toList());
        }
    }
}
