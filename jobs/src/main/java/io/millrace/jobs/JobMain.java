package io.millrace.jobs;

import io.millrace.jobs.internal.Submission;
import java.util.Optional;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Submits a job file: {@code flink run millrace-jobs.jar JOB.yaml [--set key=value]...}. */
public final class JobMain {
    private static final int OLDEST_JAVA = 17;
    private static final String FLINK_VERSIONS = "2\\.[123]([.-].*)?";

    private JobMain() {}

    public static void main(String[] arguments) throws Exception {
        // This class alone is compiled for Java 11, on which Flink runs too, so it loads no other of ours before this.
        Optional<String> refusal = refusal(
                Runtime.version().feature(),
                EnvironmentInformation.getVersion(),
                JobMain.class.getResource("/ai/onnxruntime/OrtEnvironment.class") != null);
        if (refusal.isPresent()) {
            throw new ProgramParametrizationException(refusal.get());
        }
        Submission.run(arguments);
    }

    /** Why the jar cannot run on this Java and this Flink, if it cannot. */
    static Optional<String> refusal(int java, String flink, boolean hasRuntime) {
        if (java < OLDEST_JAVA) {
            return Optional.of("Millrace needs Java " + OLDEST_JAVA + ", but Flink runs on Java " + java
                    + "; set JAVA_HOME, here and on the cluster");
        } else if (!flink.matches(FLINK_VERSIONS)) {
            return Optional.of("Millrace's job jars need Flink 2.1, 2.2 or 2.3, but this is Flink " + flink);
        } else if (!hasRuntime) {
            return Optional.of("millrace-jobs-slim.jar needs ONNX Runtime's jar in Flink's lib/ folder, here and"
                    + " on every TaskManager; or submit millrace-jobs.jar, which has it inside");
        }
        return Optional.empty();
    }
}
