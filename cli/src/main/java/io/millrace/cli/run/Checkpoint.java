package io.millrace.cli.run;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/**
 * A completed checkpoint or savepoint on this disk.
 *
 * @param id Flink's number for it, which goes on counting across restores; the highest possible if it cannot be read
 * @param damage why it cannot be restored, if its files show that
 */
record Checkpoint(Path folder, long id, Optional<String> damage) {
    /** Flink writes it last, and atomically. A folder without it was never completed, and committed nothing. */
    static final String METADATA = "_metadata";

    /** File times only break ties, since a copy of the state folder may not keep them. */
    static final Comparator<Checkpoint> NEWEST_FIRST = Comparator.comparingLong(Checkpoint::id)
            .thenComparingLong(one -> one.folder.resolve(METADATA).toFile().lastModified())
            .reversed();

    static Checkpoint inspect(Path folder) throws IOException {
        CheckpointMetadata metadata;
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(Files.newInputStream(folder.resolve(METADATA))))) {
            try {
                metadata = Checkpoints.loadCheckpointMetadata(
                        in, Checkpoint.class.getClassLoader(), LocalJob.forFlink(folder));
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                // A garbled length makes Flink ask for an array that no heap holds.
                return new Checkpoint(folder, idInName(folder), Optional.of(METADATA + " is cut off or garbled"));
            }
        }
        return new Checkpoint(
                folder,
                metadata.getCheckpointId(),
                stateFiles(metadata).stream()
                        .flatMap(file -> damageOf(file).stream())
                        .findFirst());
    }

    boolean isWhole() {
        return damage.isEmpty();
    }

    private static long idInName(Path folder) {
        String name = folder.getFileName().toString();
        return name.matches("chk-\\d{1,18}") ? Long.parseLong(name.substring("chk-".length())) : Long.MAX_VALUE;
    }

    private static Optional<String> damageOf(FileStateHandle handle) {
        Path file = Path.of(handle.getFilePath().getPath());
        if (!Files.exists(file)) {
            return Optional.of("the state file " + file.getFileName() + " is missing");
        }
        return file.toFile().length() < handle.getStateSize()
                ? Optional.of("the state file " + file.getFileName() + " is cut off")
                : Optional.empty();
    }

    /** Each kind of state nests its files in its own way, and Flink has no visitor. Serialization meets them all. */
    private static List<FileStateHandle> stateFiles(CheckpointMetadata metadata) throws IOException {
        List<FileStateHandle> files = new ArrayList<>();
        try (ObjectOutputStream visitor = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object part) {
                if (part instanceof FileStateHandle file) {
                    files.add(file);
                }
                return part;
            }
        }) {
            for (OperatorState state : metadata.getOperatorStates()) {
                visitor.writeObject(state);
            }
        }
        return files;
    }
}
