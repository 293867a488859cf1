package io.millrace.cli.watch;

import io.millrace.cli.console.Terminal;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.settings.JobException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The job as its file last described it, so that a line that is pasted into the file appears on the page. */
final class ReloadingJob {
    private final @Nullable Path file;
    private final Supplier<Job> reader;
    private long modifiedMs;
    private Job job;
    private boolean broken;

    /** @param file null for a job that has none, and so never changes */
    ReloadingJob(@Nullable Path file, Supplier<Job> reader) {
        this.file = file;
        this.reader = reader;
        this.modifiedMs = lastModified();
        this.job = reader.get();
    }

    /** Reads the file again if it has changed, and returns whether that gave a new job. */
    boolean reload() {
        long nowModifiedMs = lastModified();
        if (nowModifiedMs == modifiedMs) {
            return false;
        }
        modifiedMs = nowModifiedMs;
        try {
            job = reader.get();
            broken = false;
        } catch (JobException e) {
            // The message may quote the file, so it stays off the page.
            Terminal.note("millrace: " + e.getMessage());
            broken = true;
        }
        return !broken;
    }

    Job job() {
        return job;
    }

    /** Whether the file has been changed into one that cannot be used. */
    boolean isBroken() {
        return broken;
    }

    private long lastModified() {
        return file == null ? 0 : file.toFile().lastModified();
    }
}
