package io.millrace.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.engine.testing.Models;
import io.millrace.operators.ModelSettings;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ModelVersionsTest {
    private final Slot slot = new Slot(
            new TaskInfoImpl("task", 1, 0, 1, 0),
            new UnregisteredMetricsGroup(),
            File::new,
            name -> Set.of(),
            Slot.Share.of(new Configuration()));

    @Test
    @Timeout(120)
    void aVersionThatIsWrittenOverWithABadOneGoesOnServing(@TempDir Path folder) throws Exception {
        Model second = Models.of(Models.scaling(2));
        Model unfit = Models.of(Models.scaling(3));
        Models.of(Models.scaling(1)).save(folder.resolve("1.millrace"));
        second.save(folder.resolve("2.millrace"));
        unfit.save(folder.resolve("next"));
        Files.setLastModifiedTime(folder.resolve("next"), FileTime.fromMillis(0));
        ModelHandle handle = new ModelHandle(
                ModelSettings.of(folder.toString()).withRefresh(Duration.ofMillis(1)),
                org.apache.flink.core.fs.Path.fromLocalFile(folder.toFile()),
                Map.of());
        BlockingQueue<String> tried = new LinkedBlockingQueue<>();

        try (ModelVersions<Model> ignored = new ModelVersions<>(handle, slot, (context, leases) -> {
            tried.add(context.model().id());
            if (context.model().id().equals(unfit.id())) {
                throw context.model().refusal("it does not suit the task");
            }
            return context.model();
        })) {
            assertThat(tried.take()).isEqualTo(second.id());
            Files.move(folder.resolve("next"), folder.resolve("2.millrace"), StandardCopyOption.ATOMIC_MOVE);
            assertThat(tried.take()).isEqualTo(unfit.id());
        }

        assertThat(tried).isEmpty();
    }
}
