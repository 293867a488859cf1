package io.millrace.cli.watch;

import io.millrace.cli.args.JobArgument;
import io.millrace.cli.args.KeyFilter;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description = {
            "Serves a live page of a job's cameras, counts and health on loopback, until Ctrl-C. Lines and zones can be drawn on it.",
            "It only reads the job's topics, so the job may run anywhere, or not yet."
        },
        footer = {"  millrace watch config/cameras.yaml", "  millrace watch config/cameras.yaml --port 9000"})
public final class WatchCommand implements Callable<Integer> {
    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Option(names = "--port", paramLabel = "P", description = Watch.PORT_DESCRIPTION)
    private @Nullable Integer port;

    @Mixin
    private KeyFilter keys = new KeyFilter();

    @Override
    public Integer call() throws IOException {
        try (Interruption interruption = new Interruption();
                Watch watch = new Watch(new ReloadingJob(jobFile.file(), jobFile::read), keys::takes, port)) {
            Terminal.result("The page is ready at " + watch.address());
            Terminal.note("Ctrl-C stops it. The job is not touched.");
            interruption.requested().join();
            return 0;
        }
    }
}
