package io.millrace.cli.run;

/**
 * Tells when restarting is of no use. Kafka's trouble can be mended while the job waits. Any other cause lies in this one
 * process, which a restart does not replace.
 */
final class RestartLoop {
    static final int MAX_FAILURES = 10;

    private int failures;
    private long checkpoint;

    /** Counts a failure. True if it is one too many since the last checkpoint or the last trouble with Kafka. */
    boolean isHopeless(String trace, long latestCheckpoint) {
        boolean fromKafka = trace.contains("org.apache.kafka.")
                || trace.contains("io.millrace.jobs.internal.connector.Transaction");
        failures = fromKafka ? 0 : latestCheckpoint == checkpoint ? failures + 1 : 1;
        checkpoint = latestCheckpoint;
        return failures >= MAX_FAILURES;
    }
}
