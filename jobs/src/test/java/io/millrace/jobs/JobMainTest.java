package io.millrace.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobMainTest {
    @ParameterizedTest
    @CsvSource({"17, 2.1.3", "21, 2.3.0", "17, 2.2.1", "21, 2.2-SNAPSHOT"})
    void everyReleaseOfOurFlinkLinesIsTaken(int java, String flink) {
        assertThat(JobMain.refusal(java, flink, true)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "11, 2.2.1, 'needs Java 17, but Flink runs on Java 11'",
        "17, 1.20.3, 'need Flink 2.1, 2.2 or 2.3, but this is Flink 1.20.3'",
        "17, 2.0.2, 'but this is Flink 2.0.2'",
        "17, 2.20.0, 'but this is Flink 2.20.0'"
    })
    void anyOtherPlatformIsRefusedInOneLine(int java, String flink, String words) {
        assertThat(JobMain.refusal(java, flink, true).orElseThrow())
                .contains(words)
                .hasLineCount(1);
    }
}
