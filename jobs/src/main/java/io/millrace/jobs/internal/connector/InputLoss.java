package io.millrace.jobs.internal.connector;

import org.apache.flink.metrics.Counter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts input that the job will never read. */
record InputLoss(Counter lostInputs) {
    private static final Logger LOG = LoggerFactory.getLogger(InputLoss.class);

    /** The offsets from the position up to, but not including, {@code end}. */
    void upTo(Position position, long end, String cause) {
        report(position, "offsets " + position.nextOffset() + " to " + (end - 1), cause);
        lostInputs.inc(end - position.nextOffset());
    }

    /** Whatever lay at and after the position. How much that was cannot be known, so it counts as one. */
    void from(Position position, String cause) {
        report(position, "any offsets from " + position.nextOffset() + " on", cause);
        lostInputs.inc();
    }

    private static void report(Position position, String offsets, String cause) {
        LOG.error(
                "INPUT LOST: topic {}, partition {}, {}: {}. The job goes on with the records that are left.",
                position.partition().topic(),
                position.partition().partition(),
                offsets,
                cause);
    }
}
