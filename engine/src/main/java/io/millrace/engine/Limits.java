package io.millrace.engine;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Sizes past which input is refused, before memory is taken for it. Start from {@link #DEFAULT}, since a later release
 * may add a limit.
 *
 * @param maxRecordBytes the size of one record
 * @param maxPixels the width times the height of one picture
 * @param maxTensorBytes the size of one tensor, of an unpacked {@code .npz}, and of the inner tensors that a record
 *     makes a model hold at one time
 * @param maxNesting the depth of nesting in a record or a model
 */
public record Limits(long maxRecordBytes, long maxPixels, long maxTensorBytes, int maxNesting) implements Serializable {
    public static final Limits DEFAULT = new Limits(32L << 20, 64_000_000, 256L << 20, 64);

    public Limits {
        if (maxRecordBytes < 1 || maxPixels < 1 || maxTensorBytes < 1 || maxNesting < 1) {
            throw new IllegalArgumentException("every limit must be at least 1");
        }
        if (Math.max(maxRecordBytes, maxTensorBytes) > 1L << 30) {
            throw new IllegalArgumentException("a record or a tensor can be at most 1 GiB");
        }
    }

    public Limits withMaxRecordBytes(long bytes) {
        return new Limits(bytes, maxPixels, maxTensorBytes, maxNesting);
    }

    public Limits withMaxPixels(long pixels) {
        return new Limits(maxRecordBytes, pixels, maxTensorBytes, maxNesting);
    }

    public Limits withMaxTensorBytes(long bytes) {
        return new Limits(maxRecordBytes, maxPixels, bytes, maxNesting);
    }

    public Limits withMaxNesting(int levels) {
        return new Limits(maxRecordBytes, maxPixels, maxTensorBytes, levels);
    }

    /**
     * Returns the record if it is neither empty nor too large.
     *
     * @hidden
     */
    @Internal
    public byte[] check(byte @Nullable [] record) {
        if (record == null || record.length == 0) {
            throw new RecordException(FailureKind.EMPTY, "the record has no value");
        }
        if (record.length > maxRecordBytes) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the record has " + record.length + " bytes; the limit is " + maxRecordBytes);
        }
        return record;
    }
}
