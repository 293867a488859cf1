package io.millrace.engine.tensor;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.RecordDeadline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/** NumPy's {@code .npz} format: named arrays in a zip archive. */
public final class Npz {
    private static final int MAX_ARRAYS = 4096;

    /** Room for the central directory of that many arrays. */
    private static final int MAX_DIRECTORY_BYTES = 2 << 20;

    private Npz() {}

    /**
     * Reads the arrays in their order, or throws a {@link RecordException} that says why not. A {@code .npy} file
     * reads as one array named {@code arr_0}, which is what NumPy calls an array without a name.
     */
    public static Map<String, Tensor> read(byte[] file, Limits limits) {
        if (file.length < 2 || file[0] != 'P' || file[1] != 'K') {
            return Map.of("arr_0", Npy.read(file, limits));
        }
        // The JDK's stream reader misreads the 64-bit sizes that NumPy writes for small entries.
        MeteredChannel channel = new MeteredChannel(file);
        try (ZipFile zip = ZipFile.builder()
                .setSeekableByteChannel(channel)
                .setIgnoreLocalFileHeader(true)
                .get()) {
            channel.allow(file.length);
            List<ZipArchiveEntry> entries = Collections.list(zip.getEntries());
            if (entries.size() > MAX_ARRAYS) {
                throw new RecordException(FailureKind.TOO_LARGE, "the .npz has more than " + MAX_ARRAYS + " arrays");
            }
            Map<String, Tensor> arrays = new LinkedHashMap<>();
            // An array is on the heap twice while it is inflated, and again as the model's input.
            long heapBytes = Math.max(file.length, Runtime.getRuntime().maxMemory() / 8);
            long leftBytes = Math.min(limits.maxTensorBytes(), heapBytes);
            for (ZipArchiveEntry entry : entries) {
                Tensor array = read(zip, entry, leftBytes);
                leftBytes -= array.sizeBytes();
                arrays.put(entry.getName().replaceFirst("\\.npy$", ""), array);
            }
            return arrays;
        } catch (IOException | IllegalArgumentException e) {
            throw new RecordException(FailureKind.CORRUPT, "the .npz archive is cut off or damaged", e);
        }
    }

    /** Writes the arrays uncompressed. The same arrays give the same bytes. */
    public static byte[] write(Map<String, Tensor> arrays) {
        ByteArrayOutputStream file = new ByteArrayOutputStream(arrays.values().stream()
                .mapToInt(array -> array.sizeBytes() + 1024)
                .sum());
        try (ZipOutputStream zip = new ZipOutputStream(file)) {
            for (Map.Entry<String, Tensor> array : arrays.entrySet()) {
                byte[] npy = Npy.write(array.getValue());
                CRC32 crc = new CRC32();
                crc.update(npy);
                ZipEntry entry = new ZipEntry(array.getKey() + ".npy");
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(npy.length);
                entry.setCrc(crc.getValue());
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(entry);
                zip.write(npy);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file.toByteArray();
    }

    private static Tensor read(ZipFile zip, ZipArchiveEntry entry, long maxBytes) throws IOException {
        if (entry.getMethod() != ZipEntry.STORED && entry.getMethod() != ZipEntry.DEFLATED) {
            throw new RecordException(FailureKind.UNSUPPORTED_FORMAT, "the archive is not compressed as NumPy does it");
        }
        try (var in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            Tensor array = Npy.read(in, maxBytes);
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new IOException("wrong checksum");
            }
            return array;
        }
    }

    /**
     * An archive of which only so much may be read. That bounds the directory, of which the library makes large objects,
     * and entries that share their data.
     */
    private static final class MeteredChannel extends SeekableInMemoryByteChannel {
        private long leftBytes = MAX_DIRECTORY_BYTES;

        MeteredChannel(byte[] file) {
            super(file);
        }

        void allow(long bytes) {
            leftBytes += bytes;
        }

        @Override
        public int read(ByteBuffer buffer) throws IOException {
            RecordDeadline.current().check();
            int count = super.read(buffer);
            leftBytes -= count;
            if (leftBytes < 0) {
                throw new RecordException(
                        FailureKind.TOO_LARGE,
                        "the .npz has a directory of more than " + MAX_DIRECTORY_BYTES
                                + " bytes, or arrays that overlap");
            }
            return count;
        }
    }
}
