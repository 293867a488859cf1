package io.millrace.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.internal.source.Cache;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.jobs.internal.FlinkOptions;
import io.millrace.jobs.internal.Job;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.util.FileUtils;

/**
 * Where {@code run} keeps a job's checkpoints: {@code .millrace/NAME} beside the job file, or {@code NAME} under the job
 * file's {@code execution.checkpointing.dir}. While it is open, no other process here can run the job.
 */
final class StateFolder implements AutoCloseable {
    private static final String FLINKS_NAMES = "chk-\\d+|savepoint-\\w{6}-\\w{12}";

    private final Path root;
    private final List<FileChannel> locks = new ArrayList<>();

    StateFolder(Path jobFile, Job job) throws IOException {
        root = rootOf(jobFile, job, job.name());
        try {
            lock(root.resolve("lock"), job);
            // A copy of the job file in another folder is the same job to Kafka.
            lock(
                    Cache.root()
                            .resolve("running")
                            .resolve(Sha256.of(job.kafka().clients().bootstrapServers() + " "
                                    + job.kafka().transactionalIdPrefix())),
                    job);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Whether the job has run here under this name. */
    static boolean exists(Path jobFile, Job job, String name) {
        return Files.exists(rootOf(jobFile, job, name).resolve("origin.json"));
    }

    private static Path rootOf(Path jobFile, Job job, String name) {
        Path parent = FlinkOptions.of(job.task().settings())
                .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                .filter(chosen -> !chosen.isEmpty())
                .map(StateFolder::onThisDisk)
                .orElse(jobFile.resolveSibling(".millrace"));
        return parent.resolve(URLEncoder.encode(name, UTF_8).replace("%", "_").replaceFirst("^\\.", "_"))
                .toAbsolutePath();
    }

    Path root() {
        return root;
    }

    Path originFile() {
        return root.resolve("origin.json");
    }

    Path savepoints() {
        return root.resolve("savepoints");
    }

    Path checkpoints() {
        return root.resolve("checkpoints");
    }

    /** The checkpoints and savepoints that Flink completed, whole or not, newest first. */
    List<Checkpoint> completed() throws IOException {
        List<Checkpoint> completed = new ArrayList<>();
        for (Path folder : checkpointFolders()) {
            if (Files.exists(folder.resolve(Checkpoint.METADATA))) {
                completed.add(Checkpoint.inspect(folder));
            }
        }
        completed.sort(Checkpoint.NEWEST_FIRST);
        return completed;
    }

    /** The folders of all checkpoints and savepoints, completed or not. */
    List<Path> checkpointFolders() throws IOException {
        try (Stream<Path> files = Files.walk(root, 3)) {
            return files.filter(Files::isDirectory)
                    .filter(path -> path.getFileName().toString().matches(FLINKS_NAMES)
                            || Files.exists(path.resolve(Checkpoint.METADATA)))
                    .toList();
        }
    }

    /** The refusal to resume, with the ways on. */
    CommandFailure unusable(String reason) {
        return new CommandFailure("cannot resume from the checkpoint: " + reason
                + ".\nAdd --fresh to start over from the earliest offsets, or delete " + root
                + " to go on from the group's.");
    }

    /**
     * Deletes checkpoints, but for any that the user has renamed. Shared state files stay, since a later checkpoint may
     * use them.
     */
    void delete(List<Path> folders) throws IOException {
        for (Path folder : folders) {
            if (folder.getFileName().toString().matches(FLINKS_NAMES)) {
                FileUtils.deleteDirectory(folder.toFile());
            }
        }
    }

    /** Deletes the empty folders that earlier runs have left. A running job needs its own. */
    void deleteEmptyFolders() throws IOException {
        try (Stream<Path> files = Files.walk(root, 3)) {
            // Only an empty folder can be deleted like this.
            files.filter(Files::isDirectory).sorted(Comparator.reverseOrder()).forEach(folder -> folder.toFile()
                    .delete());
        }
    }

    void clear() throws IOException {
        FileUtils.deleteDirectory(checkpoints().toFile());
        FileUtils.deleteDirectory(savepoints().toFile());
    }

    @Override
    public void close() throws IOException {
        for (FileChannel lock : locks) {
            lock.close();
        }
    }

    private static Path onThisDisk(String folder) {
        URI place = new org.apache.flink.core.fs.Path(folder).toUri();
        if (place.getScheme() != null && !place.getScheme().equals("file")) {
            throw new CommandFailure(
                    "run keeps its checkpoints on this disk; add --set flink.execution.checkpointing.dir=FOLDER");
        }
        return Path.of(place.getPath());
    }

    private void lock(Path file, Job job) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        FileChannel channel = FileChannel.open(file, CREATE, WRITE);
        locks.add(channel);
        String running = "the job " + job.name() + " is running already; stop that one, or give this one another name";
        try {
            if (channel.tryLock() == null) {
                throw new CommandFailure(running);
            }
        } catch (OverlappingFileLockException e) {
            throw new CommandFailure(running, e);
        }
    }
}
