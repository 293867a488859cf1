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
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.util.FileUtils;

/**
 * Where {@code run} keeps a job's checkpoints: {@code .millrace/NAME} beside the job file, or {@code NAME} under the job
 * file's {@code execution.checkpointing.dir}. While it is open, no other process here can run the job.
 */
final class StateFolder implements AutoCloseable {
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

    /** The newest whole checkpoint or savepoint. Flink writes {@code _metadata} last, and atomically. */
    Optional<Path> latest() throws IOException {
        try (Stream<Path> files = Files.walk(root, 4)) {
            return files.filter(file -> file.endsWith("_metadata"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .map(Path::getParent);
        }
    }

    /** Deletes every checkpoint but the one given, and the folders that are then empty. Shared state files stay. */
    void keepOnly(Path checkpoint) throws IOException {
        try (Stream<Path> files = Files.walk(root, 3)) {
            for (Path path : files.filter(Files::isDirectory)
                    .sorted(Comparator.reverseOrder())
                    .toList()) {
                if (!path.equals(checkpoint)
                        && path.getFileName().toString().matches("chk-\\d+|savepoint-\\w{6}-\\w{12}")) {
                    FileUtils.deleteDirectory(path.toFile());
                } else {
                    // Only an empty folder can be deleted like this.
                    path.toFile().delete();
                }
            }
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
