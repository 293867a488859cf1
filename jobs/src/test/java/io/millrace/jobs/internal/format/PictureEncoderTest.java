package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import java.util.List;
import org.junit.jupiter.api.Test;

class PictureEncoderTest {
    @Test
    void aResultIsSpelledAsDocumented() {
        KafkaRecord record = new KafkaRecord("frames", 0, 17, 1798200000000L, "door".getBytes(UTF_8), null, List.of());
        Detections found = new Detections(
                810, 1080, List.of(new Detection("bus", 5, 0.83349, new Box(34.77, 230, 798.04, 774.8))));

        @SuppressWarnings("unchecked")
        var detect = (PictureTaskType<Detections>)
                TaskSetup.of("--set", List.of("task=detect", "model=m")).type();

        OutputRecord output = new PictureEncoder<>(detect)
                .map(new Prediction<>(new PictureRecord(record, null, null), "sha256:9f2c", found, null));

        assertThat(output.value())
                .asString(UTF_8)
                .isEqualTo(
                        """
                {"source":{"topic":"frames","partition":0,"offset":17,"key":"door","timestamp":1798200000000},\
                "model":"sha256:9f2c","width":810,"height":1080,\
                "detections":[{"label":"bus","classId":5,"score":0.833,"box":[34.8,230.0,798.0,774.8]}]}""");
    }
}
