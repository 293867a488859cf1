package io.millrace.jobs.internal.connector;

/** Where a job without state begins. */
public enum StartupMode {
    GROUP_OFFSETS,
    EARLIEST_OFFSET,
    LATEST_OFFSET
}
