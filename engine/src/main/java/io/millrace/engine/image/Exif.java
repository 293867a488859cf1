package io.millrace.engine.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads the orientation from an EXIF block, and nothing else. */
final class Exif {
    static final ByteBuffer NONE = ByteBuffer.allocate(0);

    private static final ByteBuffer PREFIX = ByteBuffer.wrap("Exif\0\0".getBytes(ISO_8859_1));
    private static final int UPRIGHT = 1;

    private Exif() {}

    /** Whether a block starts as JPEG's EXIF segment must. In other formats the prefix is optional. */
    static boolean hasPrefix(ByteBuffer block) {
        return block.limit() >= PREFIX.limit() && block.slice(0, PREFIX.limit()).equals(PREFIX);
    }

    /** The value of the orientation tag. Damaged metadata says nothing against the pixels, so it counts as upright. */
    static int orientation(ByteBuffer block) {
        int start = hasPrefix(block) ? PREFIX.limit() : 0;
        if (block.limit() == start) {
            return UPRIGHT;
        }
        try {
            return (int) TiffDirectory.first(block.slice(start, block.limit() - start))
                    .number(TiffTag.ORIENTATION, UPRIGHT);
        } catch (IOException damaged) {
            return UPRIGHT;
        }
    }
}
