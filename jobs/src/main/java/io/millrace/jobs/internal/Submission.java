package io.millrace.jobs.internal;

import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.JobFile;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** What the job jar does with its arguments, once Java and Flink are known to suit it. */
public final class Submission {
    private static final String SET = "--set";
    private static final String PACKAGED = "job.yaml";
    private static final String USAGE =
            "Usage: flink run [FLINK OPTIONS] millrace-jobs.jar JOB.yaml [--set key=value]...";

    private Submission() {}

    public static void run(String[] arguments) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        Optional<RecoveredJob> recovered = RecoveredJob.of(env);
        if (recovered.isPresent()) {
            recovered.get().resume(env);
            return;
        }
        try {
            env.execute(build(arguments, env));
        } catch (JobException e) {
            // Flink's client prints only the message of this one, and a stack trace for any other.
            throw new ProgramParametrizationException(e.getMessage());
        }
    }

    static StreamGraph build(String[] arguments, StreamExecutionEnvironment env) throws IOException {
        try (TemporaryFolder copies = new TemporaryFolder()) {
            Job job = read(arguments, copies.path()).underFormerName(name -> false);
            Configuration cluster = Configuration.fromMap(env.getConfiguration().toMap());
            job.define(env, Submission::warn);
            ClusterAdvice.on(job, cluster, env).forEach(Submission::warn);
            job.kafka().checkIdentity(cluster);

            StreamGraph graph = env.getStreamGraph();
            graph.setJobName(
                    env.getConfiguration().getOptional(PipelineOptions.NAME).orElse(job.name()));
            // The graph has the models now. Flink also lists them among the options, where it takes them for a setting.
            Configuration options = (Configuration) env.getConfiguration();
            options.removeConfig(PipelineOptions.CACHED_FILES);
            cluster.getOptional(PipelineOptions.CACHED_FILES)
                    .ifPresent(files -> options.set(PipelineOptions.CACHED_FILES, files));
            return graph;
        }
    }

    private static Job read(String[] arguments, Path copies) {
        List<String> files = new ArrayList<>();
        List<String> pairs = new ArrayList<>();
        for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            if (argument.equals(SET) && rest.hasNext()) {
                pairs.add(rest.next());
            } else if (argument.startsWith(SET + "=")) {
                pairs.add(argument.substring(SET.length() + 1));
            } else {
                files.add(argument);
            }
        }
        if (files.isEmpty()) {
            return Job.read(packaged(PACKAGED, copies).orElseThrow(() -> new JobException(USAGE)), pairs);
        } else if (files.size() > 1 || files.get(0).startsWith("-")) {
            throw new JobException(USAGE);
        }
        return Job.read(find(files.get(0), copies), pairs);
    }

    private static JobFile find(String location, Path copies) {
        if (location.startsWith(PackagedJobFile.SCHEME)) {
            return packaged(location.substring(PackagedJobFile.SCHEME.length()).replaceFirst("^/+", ""), copies)
                    .orElseThrow(() -> new JobException(location + ": the jar has no such job file"));
        }
        return ModelLocation.isPath(location) ? JobFile.of(Path.of(location)) : new FileSystemJobFile(location, copies);
    }

    private static Optional<JobFile> packaged(String entry, Path copies) {
        URL resource = Thread.currentThread().getContextClassLoader().getResource(entry);
        return Optional.ofNullable(resource).map(url -> new PackagedJobFile(url, entry, copies));
    }

    private static void warn(String warning) {
        System.err.println("Warning: " + warning);
    }
}
