package io.millrace.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobMainTest {
    @ParameterizedTest
    @CsvSource({"17, 2.2.0", "17, 2.2.1", "21, 2.2-SNAPSHOT"})
    void everyReleaseOfOurFlinkLineIsTaken(int java, String flink) {
        assertThat(JobMain.refusal(java, flink, true)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "11, 2.2.1, 'needs Java 17, but Flink runs on Java 11'",
        "17, 1.20.3, 'needs Flink 2.2, but this is Flink 1.20.3'",
        "17, 2.1.2, 'needs Flink 2.2, but this is Flink 2.1.2'",
        "17, 2.20.0, 'needs Flink 2.2, but this is Flink 2.20.0'"
    })
    void anyOtherPlatformIsRefusedInOneLine(int java, String flink, String words) {
        assertThat(JobMain.refusal(java, flink, true).orElseThrow())
                .contains(words)
                .hasLineCount(1);
    }
}
