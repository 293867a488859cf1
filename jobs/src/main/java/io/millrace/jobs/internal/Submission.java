package io.millrace.jobs.internal;

import io.millrace.tasks.internal.settings.JobException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the job jar does with its arguments, once Java and Flink are known to suit it. */
public final class Submission {
    private static final String SET = "--set";

    private Submission() {}

    public static void run(String[] arguments) throws Exception {
        try {
            Job job = read(arguments).underFormerName(name -> false);
            StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
            Configuration cluster = Configuration.fromMap(env.getConfiguration().toMap());
            job.define(env, Submission::warn);
            ClusterAdvice.on(job, cluster, env).forEach(Submission::warn);
            job.kafka().checkIdentity(cluster);
            env.execute();
        } catch (JobException e) {
            // Flink's client prints only the message of this one, and a stack trace for any other.
            throw new ProgramParametrizationException(e.getMessage());
        }
    }

    private static Job read(String[] arguments) {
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
        if (files.size() != 1 || files.get(0).startsWith("-")) {
            throw new JobException("Usage: flink run [FLINK OPTIONS] millrace-jobs.jar JOB.yaml [--set key=value]...");
        }
        return Job.read(Path.of(files.get(0)), pairs);
    }

    private static void warn(String warning) {
        System.err.println("Warning: " + warning);
    }
}
