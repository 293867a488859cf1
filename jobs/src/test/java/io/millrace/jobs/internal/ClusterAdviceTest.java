package io.millrace.jobs.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.testing.Models;
import io.millrace.tasks.internal.settings.JobException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterAdviceTest {
    @TempDir
    Path folder;

    @Test
    void aStockClusterIsWarnedOfIgnoredKeysLostCheckpointsAndMemory() {
        assertThat(advice(Map.of()))
                .satisfiesExactly(
                        line -> assertThat(line).contains("flink.taskmanager.numberOfTaskSlots is ignored"),
                        line -> assertThat(line).contains("set execution.checkpointing.dir"),
                        line -> assertThat(line).startsWith("taskmanager.memory.task.off-heap.size is 0 MB"));
    }

    @Test
    void aPreparedClusterIsNot() {
        assertThat(advice(Map.of(
                        "taskmanager.numberOfTaskSlots", "4",
                        "taskmanager.memory.task.off-heap.size", "1g",
                        "execution.checkpointing.dir", folder.toUri().toString())))
                .isEmpty();
    }

    @Test
    void anAudioJobWithNoCheckpointFolderIsRefused() {
        assertThatThrownBy(() -> advice("audio", Map.of()))
                .isInstanceOf(JobException.class)
                .hasMessageContaining("set execution.checkpointing.dir");
    }

    private List<String> advice(Map<String, String> cluster) {
        return advice("tensor", cluster);
    }

    private List<String> advice(String task, Map<String, String> cluster) {
        Job job = Job.read(
                Path.of("../config", task + ".yaml"),
                List.of(
                        "model=" + Models.write(Models.scaling(2), folder.resolve("twice.onnx")),
                        "kafka.check=false",
                        "flink.taskmanager.numberOfTaskSlots=4"));
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(Configuration.fromMap(cluster));
        job.define(env, warning -> {});
        return ClusterAdvice.on(job, Configuration.fromMap(cluster), env);
    }
}
