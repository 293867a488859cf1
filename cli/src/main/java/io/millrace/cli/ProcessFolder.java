package io.millrace.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * The temporary folder that the launcher makes for one process, where Flink, Kafka and ONNX Runtime put their files. The
 * process holds a lock on it, which the system releases even after a kill. So the next can tell a folder that was left
 * behind from one in use, which a process id could not across containers.
 */
final class ProcessFolder implements AutoCloseable {
    private static final String LOCK = "millrace-process.lock";

    private final Path folder;
    private final FileChannel lock;

    /** Takes the folder, and deletes those beside it that this user's dead processes have left. */
    ProcessFolder(Path folder) throws IOException {
        this.folder = folder.toAbsolutePath();
        // The file gets its name only once it is locked, so that no other process finds it free.
        Path unnamed = folder.resolve(LOCK + ".new");
        lock = FileChannel.open(unnamed, CREATE_NEW, WRITE);
        lock.lock();
        Files.move(unnamed, folder.resolve(LOCK));
        try (DirectoryStream<Path> all =
                Files.newDirectoryStream(requireNonNull(this.folder.getParent()), "millrace-*")) {
            for (Path other : all) {
                // Closing any channel of our own lock file would release the lock.
                if (!other.equals(this.folder)) {
                    deleteIfAbandoned(other);
                }
            }
        }
    }

    @Override
    public void close() {
        try (lock) {
            delete(folder);
        } catch (IOException e) {
            leave(folder, e);
        }
    }

    private void deleteIfAbandoned(Path other) {
        try {
            if (Files.isDirectory(other, NOFOLLOW_LINKS)
                    && Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(folder))
                    && Files.exists(other.resolve(LOCK))) {
                try (FileChannel theirs = FileChannel.open(other.resolve(LOCK), WRITE)) {
                    if (theirs.tryLock() != null) {
                        delete(other);
                    }
                }
            }
        } catch (IOException | OverlappingFileLockException e) {
            leave(other, e);
        }
    }

    /** The lock file goes last, so that the next process finishes a deletion that is cut short. */
    private static void delete(Path folder) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, entry -> !entry.endsWith(LOCK))) {
            for (Path entry : entries) {
                FileUtils.deleteFileOrDirectory(entry.toFile());
            }
        }
        Files.delete(folder.resolve(LOCK));
        Files.delete(folder);
    }

    private static void leave(Path folder, Exception reason) {
        LoggerFactory.getLogger(ProcessFolder.class).info("{} is left for later: {}", folder, reason.toString());
    }
}
