package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.task.fields.Output;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.engine.tensor.Tensor;
import io.millrace.operators.Prediction;
import java.util.List;
import org.junit.jupiter.api.Test;

class KafkaOutputTest {
    @Test
    void outputsAreWrittenAsByAJobFileBesideAValueThatIsJson() {
        String start = "{\"source\":{\"topic\":\"in\",\"partition\":0,\"offset\":7,\"timestamp\":9},\"model\":\"m\",";
        String end = "\"outputs\":{\"p\":{\"no\":0.25,\"yes\":0.75}}}";

        assertThat(resultFor("{\"a\": 1}")).isEqualTo(start + "\"record\":{\"a\": 1}," + end);
        assertThat(resultFor("1,2")).isEqualTo(start + end);
        assertThat(resultFor("{\"a\": 1}, \"outputs\": 2")).isEqualTo(start + end);
    }

    private static String resultFor(String value) {
        KafkaInput input = new KafkaInput("in", 0, 7, 9, null, value.getBytes(UTF_8), List.of());
        Output chances = new Output("p", Tensor.of(new float[] {0.25f, 0.75f}, 2), List.of("no", "yes"));
        return new String(
                KafkaOutput.of(new Prediction<>(input, "m", new Outputs(List.of(chances)), null))
                        .value(),
                UTF_8);
    }
}
