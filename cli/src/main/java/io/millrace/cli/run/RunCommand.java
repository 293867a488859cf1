package io.millrace.cli.run;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.cli.args.JobArgument;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Futures;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.internal.support.AtomicFile;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.BrokerIdentity;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = {
            "Runs a job on a local MiniCluster until Ctrl-C. The same command then carries on where it stopped, also after a crash.",
            "Its checkpoints are in .millrace/NAME beside the job file."
        },
        footer = {
            "  millrace run config/detect.yaml",
            "  millrace run config/detect.yaml --set model=yolov8n.onnx --fresh"
        })
public final class RunCommand implements Callable<Integer> {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Option(names = "--fresh", description = "Drop the checkpoints, and start over from the earliest offsets.")
    private boolean fresh;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Job read = fresh ? jobFile.read().with("kafka.startup-mode=earliest-offset") : jobFile.read();
        Job asked = read.underFormerName(name -> StateFolder.exists(jobFile.file(), read, name));
        try (StateFolder state = new StateFolder(jobFile.file(), asked)) {
            Job job = asked.with(LocalJob.checkpointsIn(state.checkpoints()));
            boolean hasState = !fresh && !state.completed().isEmpty();
            // The broker is asked while the cluster starts, so that one that is down is reported sooner.
            CompletableFuture<BrokerIdentity> origin = CompletableFuture.supplyAsync(() -> {
                job.kafka().checkIdentity(hasState);
                return job.kafka().brokerIdentity();
            });
            try (LocalJob local = new LocalJob(job.task().settings(), "8081-8199")) {
                BrokerIdentity now = Futures.join(origin);
                StreamExecutionEnvironment env = local.define(job);
                Optional<ResumePoint> resumed = startingPoint(state, job, now);
                resumed.ifPresent(point -> env.configure(LocalJob.restoring(point.folder())));
                try (Interruption interruption = new Interruption()) {
                    local.submit(env);
                    Terminal.note("Running " + job.name() + ". Flink's web UI is at " + local.webAddress()
                            + ". Ctrl-C stops it.");
                    local.metricsAddress()
                            .ifPresent(address -> Terminal.note("Metrics for Prometheus are at " + address));
                    boolean ended = local.watch(
                            interruption.requested(),
                            trace -> resumed.ifPresent(point -> point.checkRestore(trace)),
                            () -> resumed.ifPresent(ResumePoint::supersede));
                    if (ended) {
                        job.kafka().awaitRelease();
                    }
                    Terminal.note(ended ? "The job has ended." : stop(local, job, state));
                }
            }
            return 0;
        }
    }

    /** Nothing is dropped before this, so a run that is refused loses nothing. */
    private Optional<ResumePoint> startingPoint(StateFolder state, Job job, BrokerIdentity now) throws IOException {
        if (fresh) {
            job.kafka().forgetOffsets();
            state.clear();
        }
        Optional<ResumePoint> resumed =
                ResumePoint.find(state, job.kafka().clients().isExactlyOnce());
        if (resumed.isPresent()) {
            if (Files.exists(state.originFile())) {
                recorded(state).conflict(now).ifPresent(reason -> {
                    throw state.unusable(reason);
                });
            }
            state.deleteEmptyFolders();
            Terminal.note(resumed.get().announcement());
        }
        AtomicFile.write(state.originFile(), out -> out.write(JSON.writeValueAsBytes(now.withoutTopicIds())));
        return resumed;
    }

    private static BrokerIdentity recorded(StateFolder state) throws IOException {
        try {
            return JSON.readValue(state.originFile().toFile(), BrokerIdentity.class);
        } catch (JacksonException e) {
            throw new CommandFailure(
                    state.originFile() + " is damaged. It only says which broker and topics the checkpoints belong to;"
                            + " if those are the same, delete it and run the command again.",
                    e);
        }
    }

    /** A savepoint behind a backlog is worth waiting for, and one that waits for a dead broker is not. */
    private static String stop(LocalJob local, Job job, StateFolder state) throws InterruptedException {
        Terminal.note("Stopping with a savepoint; a second Ctrl-C ends the job without one ...");
        String reason;
        try {
            local.stop(state.savepoints(), job.kafka()::requireBroker);
            job.kafka().awaitRelease();
            return "Stopped, with every result committed. The same command carries on.";
        } catch (JobException e) {
            reason = "Kafka at " + job.kafka().clients().bootstrapServers() + " does not answer";
        } catch (CommandFailure e) {
            reason = e.getMessage();
        }
        return "Stopped without a savepoint: " + reason + ".\nThe same command carries on from the latest checkpoint.";
    }
}
