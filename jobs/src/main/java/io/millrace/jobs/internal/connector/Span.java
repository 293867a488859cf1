package io.millrace.jobs.internal.connector;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Records of one transaction that lie next to each other in a partition. A checkpoint holds this in place of the
 * records, since the broker keeps those even when it aborts them.
 *
 * @param checksum shows whether the records at these offsets are still the ones that were written
 */
record Span(long firstOffset, int count, int checksum) {
    /** A span is read back whole, so a new one begins after this many bytes. */
    static final int FULL_BYTES = 256 << 10;

    static Span startingAt(long offset) {
        return new Span(offset, 0, 0);
    }

    static int checksumOf(byte @Nullable [] key, byte @Nullable [] value) {
        CRC32C crc = new CRC32C();
        if (key != null) {
            crc.update(key);
        }
        if (value != null) {
            crc.update(value);
        }
        return (int) crc.getValue();
    }

    /** With one more record at its end. */
    Span plus(int recordChecksum) {
        return new Span(firstOffset, count + 1, 31 * checksum + recordChecksum);
    }

    /** The offset after its last record. */
    long endOffset() {
        return firstOffset + count;
    }
}
