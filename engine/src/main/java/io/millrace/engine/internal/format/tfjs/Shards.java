package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The files of one group of weights, read as if they were joined. */
final class Shards {
    private static final int SHARD_UNIT_BYTES = 1024;

    private final List<String> names;
    private final List<ByteBuffer> contents;
    private final List<Integer> sizes;
    private final long totalBytes;

    Shards(List<String> names, ModelFiles files) {
        this.names = names;
        this.contents = names.stream().map(files::map).toList();
        this.sizes = contents.stream().map(ByteBuffer::remaining).toList();
        this.totalBytes = sizes.stream().mapToLong(size -> size).sum();
    }

    /** A slice of a mapped file, or a copy where the bytes straddle files. */
    ByteBuffer read(long offset, int lengthBytes) {
        if (lengthBytes > totalBytes - offset) {
            throw misfit("at least " + (offset + lengthBytes));
        }
        long from = offset;
        int shard = 0;
        while (shard < sizes.size() && from >= sizes.get(shard)) {
            from -= sizes.get(shard++);
        }
        if (shard < sizes.size() && lengthBytes <= sizes.get(shard) - from) {
            return contents.get(shard).slice((int) from, lengthBytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        ByteBuffer joined = ByteBuffer.allocate(lengthBytes).order(ByteOrder.LITTLE_ENDIAN);
        for (; joined.hasRemaining(); shard++, from = 0) {
            joined.put(
                    contents.get(shard).slice((int) from, Math.min(joined.remaining(), sizes.get(shard) - (int) from)));
        }
        return joined.flip();
    }

    /** Checks the files against the size that the manifest gives them. It has no checksums. */
    void expect(long wantedBytes) {
        if (totalBytes != wantedBytes) {
            throw misfit(Long.toString(wantedBytes));
        }
        // The converter fills every shard but the last to one round size.
        int last = sizes.size() - 1;
        if (last > 0
                && sizes.get(last) % SHARD_UNIT_BYTES == 0
                && Collections.frequency(sizes, sizes.get(last)) == last
                && Collections.min(sizes) < sizes.get(last)) {
            throw new ModelException("the weight files "
                    + quoted(List.of(names.get(sizes.indexOf(Collections.min(sizes))), names.get(last)))
                    + " are swapped: the short one must be the last");
        }
    }

    static String quoted(List<String> names) {
        return names.stream().collect(Collectors.joining("', '", "'", "'"));
    }

    private ModelException misfit(String wantedBytes) {
        return new ModelException("the weights have " + totalBytes + " bytes, but the manifest wants " + wantedBytes
                + "; " + quoted(suspects()) + " is cut off, or belongs to another model");
    }

    /** The shards that probably have the wrong size, given that all but the last should be equally large. */
    private List<String> suspects() {
        if (names.size() < 2) {
            return names;
        }
        List<Integer> inner = sizes.subList(0, sizes.size() - 1);
        int usual = inner.stream()
                .filter(size -> size > 0 && (size % SHARD_UNIT_BYTES == 0 || Collections.frequency(inner, size) > 1))
                .max(Comparator.<Integer>comparingInt(size -> Collections.frequency(inner, size))
                        .thenComparingInt(size -> size))
                .orElse(-1);
        if (usual < 0 || (inner.size() == 1 && usual % (SHARD_UNIT_BYTES * SHARD_UNIT_BYTES) != 0)) {
            return names;
        }
        List<String> odd = IntStream.range(0, inner.size())
                .filter(i -> inner.get(i) != usual)
                .mapToObj(names::get)
                .toList();
        return odd.isEmpty() ? names.subList(inner.size(), names.size()) : odd;
    }
}
