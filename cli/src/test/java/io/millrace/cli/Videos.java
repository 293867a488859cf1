package io.millrace.cli;

import io.millrace.engine.image.Picture;
import io.millrace.engine.testing.Pictures;
import io.millrace.video.internal.source.VideoWriter;
import java.io.IOException;
import java.nio.file.Path;

/** Videos of a red square of 80 pixels, which moves 8 pixels to the right in each tenth of a second. */
final class Videos {
    private Videos() {}

    static Picture frame(int number) {
        int left = left(100L * number);
        return Pictures.of(480, 240, (x, y) -> x >= left && x < left + 80 && y >= 80 && y < 160 ? 0xe02020 : 0x707880);
    }

    static int left(long positionMs) {
        return 20 + (int) (positionMs * 8 / 100 % 360);
    }

    static Path write(Path file, int frames, int keyFrameInterval) throws IOException {
        try (VideoWriter writer = new VideoWriter(file, keyFrameInterval)) {
            for (int n = 0; n < frames; n++) {
                writer.write(frame(n), 100L * n);
            }
        }
        return file;
    }
}
