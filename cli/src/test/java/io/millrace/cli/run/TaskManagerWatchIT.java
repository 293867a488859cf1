package io.millrace.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.local.LocalFlink;
import java.time.Duration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TaskManagerWatchIT {
    @Test
    @Timeout(180)
    void aDeadTaskManagerIsReplacedUntilThatBringsNoCheckpoint() throws Exception {
        try (LocalFlink flink = LocalFlink.builder().start()) {
            MiniCluster cluster = flink.miniCluster();
            TaskManagerWatch watch = new TaskManagerWatch(cluster, Duration.ZERO);
            long[] checkpoints = {1, 1, 2, 2, 2};
            for (int index = 0; index < checkpoints.length; index++) {
                awaitTaskManagers(cluster, 1);
                watch.check(checkpoints[index]);
                cluster.terminateTaskManager(index).get();
                awaitTaskManagers(cluster, 0);
                watch.check(checkpoints[index]);
                watch.check(checkpoints[index]);
            }
            assertThat(flink.environment().fromData(7).executeAndCollect(1)).containsExactly(7);

            cluster.terminateTaskManager(checkpoints.length).get();
            awaitTaskManagers(cluster, 0);
            watch.check(2);
            assertThatThrownBy(() -> watch.check(2)).hasMessageContaining("has died 4 times");
        }
    }

    private static void awaitTaskManagers(MiniCluster cluster, int count) throws Exception {
        while (cluster.requestClusterOverview().get().getNumTaskManagersConnected() != count) {
            Thread.sleep(20);
        }
    }
}
