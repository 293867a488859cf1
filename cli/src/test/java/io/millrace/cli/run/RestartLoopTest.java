package io.millrace.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestartLoopTest {
    private static final String MODEL = "io.millrace.engine.ModelException: the warm-up failed";
    private static final String OUTAGE = "Caused by: org.apache.kafka.common.errors.TimeoutException";

    private final RestartLoop loop = new RestartLoop();

    @Test
    void aFailureThatComesBackWithNoProgressEndsTheRun() {
        assertThat(IntStream.rangeClosed(1, 100)
                        .filter(i -> loop.isHopeless(MODEL, 7))
                        .findFirst())
                .hasValue(RestartLoop.MAX_FAILURES);
    }

    @Test
    void anOutageAndFailuresBetweenCheckpointsNeverDo() {
        assertThat(IntStream.range(0, 100).anyMatch(i -> loop.isHopeless(OUTAGE, 7)))
                .isFalse();
        assertThat(IntStream.range(0, 100).anyMatch(i -> loop.isHopeless(MODEL, i)))
                .isFalse();
    }
}
