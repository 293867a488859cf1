package io.millrace.cli;

import io.millrace.jobs.internal.Job;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The job that a command works on. */
final class JobArgument {
    @Parameters(index = "0", paramLabel = "JOB.yaml", description = "The job file.")
    private Path file = Path.of("");

    @Mixin
    private Overrides overrides = new Overrides();

    Path file() {
        return file;
    }

    /** The job, with {@code --set} over the file. */
    Job read() {
        return Job.read(file, overrides.pairs());
    }
}
