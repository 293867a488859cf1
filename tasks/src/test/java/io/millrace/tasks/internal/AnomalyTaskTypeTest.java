package io.millrace.tasks.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.anomaly.AnomalyTask;
import io.millrace.engine.task.anomaly.Region;
import io.millrace.tasks.internal.settings.JobException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnomalyTaskTypeTest {
    @Test
    void everyKeyReachesTheTask() {
        assertThat(task("family=anomalib", "anomaly.crop=0.875", "preprocess.scale=255"))
                .usingRecursiveComparison()
                .isEqualTo(AnomalyTask.builder()
                        .crop(0.875)
                        .preprocessing(Preprocessing.Overrides.NONE.withScale(255.0))
                        .build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"family=yolo", "anomaly.crop=0", "anomaly.crop=224"})
    void aValueThatTheTaskRefusesIsNamedByItsKey(String pair) {
        assertThatThrownBy(() -> task(pair))
                .isInstanceOf(JobException.class)
                .hasMessageStartingWith("--set: " + pair.substring(0, pair.indexOf('=')) + " ");
    }

    @Test
    void aResultIsSpelledAsDocumented() {
        Region region = new Region(new Box(174, 55.54, 232, 114), 0.7746);
        ObjectNode result = ResultJson.object();

        new AnomalyTaskType().write(new Anomaly(320, 240, true, 0.70316, 0.000123f, List.of(region)), result);

        assertThat(result.toString())
                .isEqualToIgnoringWhitespace(
                        """
                {"width": 320, "height": 240, "anomalous": true, "score": 0.703, "rawScore": 1.23E-4,
                 "regions": [{"box": [174.0, 55.5, 232.0, 114.0], "score": 0.775}]}""");
    }

    private static Task<Anomaly> task(String... pairs) {
        List<String> all = Stream.concat(Stream.of("task=anomaly", "model=m"), Stream.of(pairs))
                .toList();
        return new AnomalyTaskType().task(TaskSetup.of("--set", all).settings());
    }
}
