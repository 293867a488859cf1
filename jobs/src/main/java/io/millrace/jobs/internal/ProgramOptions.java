package io.millrace.jobs.internal;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;

/** Which options a cluster lets a program set. A managed platform allows few or none, and fails a job that sets another. */
record ProgramOptions(Map<String, String> cluster) {
    private static final String RULE = DeploymentOptions.PROGRAM_CONFIG_ENABLED.key() + " is false";

    boolean allows(String key) {
        Configuration rules = Configuration.fromMap(cluster);
        return rules.get(DeploymentOptions.PROGRAM_CONFIG_ENABLED)
                || rules.get(DeploymentOptions.PROGRAM_CONFIG_WILDCARDS).stream()
                        .anyMatch(allowed -> key.equals(allowed) || key.startsWith(allowed + "."));
    }

    /**
     * The options without those of our defaults that are not allowed, which a warning names.
     *
     * @throws JobException if the job file asks for one that is not allowed, and that the cluster does not have already
     */
    Configuration permitted(Configuration options, Settings settings, Consumer<String> warnings) {
        Set<String> own = settings.properties(FlinkOptions.SETTING).keySet();
        Configuration permitted = new Configuration();
        List<String> leftOut = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        new TreeMap<>(options.toMap()).forEach((key, value) -> {
            if (allows(key)) {
                permitted.setString(key, value);
            } else if (own.contains(key) && !value.equals(cluster.get(key))) {
                refusals.add(settings.about(
                        "flink." + key, "cannot be set by a job here, where " + RULE + "; move it to the cluster"));
            } else if (!own.contains(key) && !key.equals(PipelineOptions.NAME.key())) {
                leftOut.add(key + "=" + value);
            }
        });
        JobException.throwIfAny(refusals);
        if (!leftOut.isEmpty()) {
            warnings.accept(RULE + ", so the job leaves out these defaults; set them on the cluster if you can: "
                    + String.join(", ", leftOut));
        }
        return permitted;
    }
}
