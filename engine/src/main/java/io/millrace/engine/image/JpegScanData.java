package io.millrace.engine.image;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JPEG's entropy-coded data, as evidence that a part of it was overwritten. It has no checksum, and zeros decode as
 * valid blocks. libjpeg then only warns of extraneous bytes, as it does of padding, and it gives no later warning.
 *
 * @param restartMarkers how many the data must hold; 0 where that is not known
 */
@SuppressWarnings("ArrayRecordComponent")
record JpegScanData(byte[] file, int from, int to, long restartMarkers) {
    private static final Pattern EXTRANEOUS = Pattern.compile("(\\d+) extraneous bytes");

    /** Many cameras leave a few stray bytes after the coded data. */
    private static final int MAX_STRAY_BYTES = 256;

    private static final int MIN_LOST_RUN_BYTES = 64;
    private static final int LOOKAHEAD_BYTES = 8;

    /** Whether a warning of extraneous bytes has another cause than zeros after the last block, or a few stray bytes. */
    boolean showsLoss(String warning) {
        Matcher extraneous = EXTRANEOUS.matcher(warning);
        if (!extraneous.find()) {
            return false;
        }
        long unusedBytes = Long.parseLong(extraneous.group(1));
        int lastRun = 0;
        int longestRun = 0;
        int restarts = 0;
        for (int at = from; at < to; at++) {
            lastRun = file[at] == 0 ? lastRun + 1 : 0;
            longestRun = Math.max(longestRun, lastRun);
            restarts += at > from && file[at - 1] == (byte) 0xff && (file[at] & 0xf8) == 0xd0 ? 1 : 0;
        }
        boolean padding = lastRun > LOOKAHEAD_BYTES && Math.abs(unusedBytes - lastRun) <= LOOKAHEAD_BYTES;
        return restarts < restartMarkers
                || (!padding && (unusedBytes > MAX_STRAY_BYTES || longestRun >= MIN_LOST_RUN_BYTES));
    }

    /** Whether a file ends here as unwritten or erased storage does, in a long run of one value. */
    static boolean endsInRun(byte[] file, int to) {
        int at = to - 1;
        while (at > 0 && file[at - 1] == file[to - 1]) {
            at--;
        }
        return to - at >= MIN_LOST_RUN_BYTES;
    }
}
