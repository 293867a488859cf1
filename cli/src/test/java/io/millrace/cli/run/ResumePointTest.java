package io.millrace.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.jobs.internal.Job;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.OperatorStreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResumePointTest {
    @TempDir
    Path folder;

    private StateFolder state;
    private Path older;
    private Path newest;

    @BeforeEach
    void writeTwoCheckpoints() throws IOException {
        state = new StateFolder(
                folder.resolve("job.yaml"),
                Job.of(List.of(
                        "task=detect",
                        "model=builtin:shapes",
                        "kafka.bootstrap-servers=localhost:9092",
                        "kafka.input=" + folder.getFileName(),
                        "kafka.output=out")));
        older = write(9);
        newest = write(10);
    }

    @AfterEach
    void unlock() throws IOException {
        state.close();
    }

    @Test
    void theNewestIsFoundWhateverTheFilesTimesAndTheOthersGoOnlyOnceItIsSuperseded() throws IOException {
        Files.setLastModifiedTime(newest.resolve("_metadata"), FileTime.fromMillis(0));
        Path neverCompleted = Files.createDirectory(newest.resolveSibling("chk-11"));

        ResumePoint point = ResumePoint.find(state, true).orElseThrow();

        assertThat(point.folder()).isEqualTo(newest);
        assertThat(older).exists();
        point.supersede();
        assertThat(state.checkpointFolders()).containsExactly(newest).doesNotContain(neverCompleted);
    }

    @ParameterizedTest
    @CsvSource({
        "_metadata, 0, _metadata is cut off",
        "_metadata, 60, _metadata is cut off",
        "state, 99, the state file state is cut off",
        "state, -1, the state file state is missing"
    })
    void damageIsRefusedUnderExactlyOnceAndPassedOverWithAWarningOtherwise(String name, int length, String damage)
            throws IOException {
        Path file = newest.resolve(name);
        if (length < 0) {
            Files.delete(file);
        } else {
            Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));
        }

        assertThatThrownBy(() -> ResumePoint.find(state, true))
                .hasMessageContainingAll(damage, "Delete " + newest + " to resume from chk-9", "repeats", "--fresh");
        ResumePoint point = ResumePoint.find(state, false).orElseThrow();
        assertThat(point.folder()).isEqualTo(older);
        assertThat(point.announcement()).contains(damage, "repeated");
        assertThat(state.checkpointFolders()).containsExactlyInAnyOrder(older, newest);
    }

    @Test
    void metadataThatIsCutOffOrZeroedFromAnyByteOnIsDamaged() throws IOException {
        Path file = newest.resolve("_metadata");
        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            for (byte[] damaged : List.of(cut, Arrays.copyOf(cut, whole.length))) {
                Files.write(file, damaged);
                assertThat(Checkpoint.inspect(newest).isWhole())
                        .as("%d bytes", length)
                        .isFalse();
            }
        }
    }

    @Test
    void withNoWholeCheckpointEvenAJobThatAllowsRepeatsIsRefused() throws IOException {
        Files.delete(older.resolve("state"));
        Files.delete(newest.resolve("state"));

        assertThatThrownBy(() -> ResumePoint.find(state, false))
                .hasMessageContaining("--fresh")
                .hasMessageNotContaining("to resume from");
    }

    private Path write(long id) throws IOException {
        Path checkpoint = Files.createDirectories(state.checkpoints().resolve("job/chk-" + id));
        Path file = Files.write(checkpoint.resolve("state"), new byte[100]);
        OperatorState operator = new OperatorState("name", "uid", new OperatorID(), 1, 128);
        operator.putState(
                0,
                OperatorSubtaskState.builder()
                        .setManagedOperatorState(new OperatorStreamStateHandle(
                                Map.of(), new FileStateHandle(new org.apache.flink.core.fs.Path(file.toUri()), 100)))
                        .build());
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(checkpoint.resolve("_metadata")))) {
            Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(id, List.of(operator), List.of()), out);
        }
        return checkpoint;
    }
}
