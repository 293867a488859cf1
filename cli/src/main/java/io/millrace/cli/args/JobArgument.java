package io.millrace.cli.args;

import io.millrace.cli.console.CommandFailure;
import io.millrace.jobs.internal.Job;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The job that a command works on. */
public final class JobArgument {
    @Parameters(index = "0", paramLabel = "JOB.yaml", description = "The job file.")
    private Path file = Path.of("");

    @Mixin
    private Overrides overrides = new Overrides();

    public Path file() {
        return file;
    }

    /** The job, with {@code --set} over the file. */
    public Job read() {
        if (file.toString().matches("(?is)(.*=)?(rtsps?|https?):/.*")) {
            throw new CommandFailure("the first argument must be the job file, and not a URL");
        }
        return Job.read(file, overrides.pairs());
    }
}
