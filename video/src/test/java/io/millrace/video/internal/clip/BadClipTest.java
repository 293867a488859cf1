package io.millrace.video.internal.clip;

import static io.millrace.video.internal.Cases.EVERY_FRAME;
import static io.millrace.video.internal.Cases.bytes;
import static io.millrace.video.internal.Cases.decode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.testing.Damage;
import io.millrace.engine.video.ClipDecoder;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.Cases;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadClipTest {
    @ParameterizedTest
    @CsvSource({
        "no-video.mp4, UNSUPPORTED_FORMAT, holds no video",
        "no-video.ts, UNSUPPORTED_FORMAT, holds no video",
        "mpeg2.ts, UNSUPPORTED_FORMAT, codec is mpeg2video",
        "vp8.webm, UNSUPPORTED_FORMAT, codec is vp8",
        "mpeg4.avi, UNSUPPORTED_FORMAT, not a video clip",
        "b-frames.h264, UNSUPPORTED_FORMAT, not a video clip",
        "flipped.mp4.png, UNSUPPORTED_FORMAT, not a video clip",
        "no-key-frame.ts, CORRUPT, key frame",
        "no-key-frame.mp4, CORRUPT, key frame",
        "no-key-frame.mkv, CORRUPT, key frame"
    })
    void refusesWhatIsNotAClip(String name, FailureKind kind, String reason) {
        assertRefused(() -> decode(bytes(name), 0, EVERY_FRAME), kind, reason);
    }

    @Test
    void takesNoPlaylist() {
        String file = Cases.path("b-frames.ts").toAbsolutePath().toString();
        for (String playlist : List.of(
                "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + file + "\n#EXT-X-ENDLIST\n",
                "ffconcat version 1.0\nfile '" + file + "'\n")) {
            assertRefused(
                    () -> decode(playlist.getBytes(ISO_8859_1), 0, EVERY_FRAME),
                    FailureKind.UNSUPPORTED_FORMAT,
                    "not a video clip");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"h264.mp4", "b-frames.mp4", "b-frames.mkv", "vp9.webm", "av1.mkv", "mjpeg.mkv", "h265.ts"})
    void refusesAClipThatIsCutOff(String name) {
        byte[] whole = bytes(name);
        for (int length = 200; length < whole.length; length += 37) {
            // MPEG-TS that is cut between two frames is a shorter clip.
            if (!name.endsWith(".ts") || length % 188 != 0) {
                byte[] start = Arrays.copyOf(whole, length);
                assertRefused(() -> decode(start, 0, EVERY_FRAME), FailureKind.CORRUPT, "");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"noise-h264.ts", "noise-h265.ts"})
    void refusesAFrameWithAHole(String name) {
        byte[] clip = bytes(name);
        assertThat(decode(clip, 0, EVERY_FRAME)).hasSize(2);
        int at = clip.length / 3 / 188 * 188 + 20;
        Arrays.fill(clip, at, at + 100, (byte) 0);

        assertRefused(() -> decode(clip, 0, EVERY_FRAME), FailureKind.CORRUPT, "damaged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"noise-h264.ts", "noise-h265.ts"})
    void refusesATransportStreamThatLostPartOfAFrame(String name) {
        byte[] whole = bytes(name);
        int at = 6 * 188;
        byte[] gapped = ByteBuffer.allocate(whole.length - 188)
                .put(whole, 0, at)
                .put(whole, at + 188, whole.length - at - 188)
                .array();

        assertRefused(() -> decode(gapped, 0, EVERY_FRAME), FailureKind.CORRUPT, "a packet is missing");
        assertRefused(() -> decode(Arrays.copyOf(whole, at), 0, EVERY_FRAME), FailureKind.CORRUPT, "");
    }

    @Test
    void refusesAVp9FrameThatIsLargerThanItsContainerSays() {
        byte[] clip = bytes("vp9.webm");
        int sync = new String(clip, ISO_8859_1).indexOf("I\u0083B");
        // Four bits of colour follow the sync code, and then the width and height, less one, in 16 bits each.
        ByteBuffer.wrap(clip).put(sync + 3, (byte) 0x0f).putInt(sync + 4, 0xfffffff0);

        assertRefused(() -> decode(clip, 0, EVERY_FRAME), FailureKind.CORRUPT, "damaged");
    }

    @Test
    void refusesAClipPastALimit() {
        for (String name : List.of("b-frames.ts", "h265.ts", "av1.mkv", "vp9.webm", "mjpeg.mkv")) {
            assertThat(decode(bytes(name), 0, EVERY_FRAME.withMaxPixels(64 * 48)))
                    .hasSize(20);
            assertTooLarge(name, EVERY_FRAME.withMaxPixels(64 * 48 - 1), "64 x 48 pixels");
        }
        assertTooLarge("wide-pixels.ts", EVERY_FRAME.withMaxPixels(32 * 48), "64 x 48 pixels");
        assertThat(decode(bytes("h264.mp4"), 0, EVERY_FRAME.withMaxFrames(20))).hasSize(20);
        assertTooLarge("h264.mp4", EVERY_FRAME.withMaxFrames(19), "over 19 frames");
        assertTooLarge("h264.mp4", EVERY_FRAME.withMaxDuration(Duration.ofMillis(1500)), "lasts 1.9 s");
        assertRefused(
                () -> open(Limits.DEFAULT.withMaxRecordBytes(1000), Duration.ofMinutes(1)),
                FailureKind.TOO_LARGE,
                "the limit is 1000");
        assertRefused(() -> open(Limits.DEFAULT, Duration.ZERO), FailureKind.TIMEOUT, "time limit");
    }

    @Test
    void refusesAnIndexOfMoreFramesThanBytes() {
        byte[] clip = bytes("h264.mp4");
        int table = new String(clip, ISO_8859_1).indexOf("stsz");
        ByteBuffer.wrap(clip).putInt(table + 8, 1).putInt(table + 12, 20_000_000);

        assertRefused(() -> decode(clip, 0, EVERY_FRAME), FailureKind.CORRUPT, "more frames than it has bytes");
    }

    @ParameterizedTest
    @Timeout(120)
    @ValueSource(
            strings = {
                "b-frames.mp4", "fragments.mp4", "audio-first.ts", "h265.mp4", "h265.ts", "h265-10-bits.mkv",
                "live.mkv", "vp9.webm", "av1.mkv", "mpeg4.mp4", "mjpeg.mkv", "turned-90.mp4"
            })
    void anyDamageGivesOrderedFramesOrOneRefusal(String name) {
        byte[] valid = bytes(name);
        int refused = 0;
        for (int seed = 0; seed < Integer.getInteger("millrace.seeds", 150); seed++) {
            Random random = new Random(seed * 7919L);
            byte[] clip = seed % 2 == 0 ? Damage.of(valid, random) : overwritten(valid, random);
            try {
                assertThat(decode(clip, 0, EVERY_FRAME))
                        .as("seed %d", seed)
                        .isNotEmpty()
                        .extracting(Frame::timestampMs)
                        .isSorted()
                        .doesNotHaveDuplicates()
                        .allMatch(ms -> ms <= EVERY_FRAME.maxDuration().toMillis());
            } catch (RecordException e) {
                assertThat(e.getMessage()).as("seed %d", seed).hasLineCount(1);
                refused++;
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed + " gave a raw exception", e);
            }
        }
        assertThat(refused).isPositive();
    }

    /** Damage that keeps every length, and so reaches the demuxers and decoders. */
    private static byte[] overwritten(byte[] valid, Random random) {
        byte[] clip = valid.clone();
        for (int count = 1 + random.nextInt(6); count > 0; count--) {
            clip[random.nextInt(clip.length)] = (byte) random.nextInt(256);
        }
        return clip;
    }

    private static void open(Limits limits, Duration timeout) {
        Cases.all(ClipDecoder.load().open(bytes("h264.mp4"), 0, EVERY_FRAME, limits, timeout));
    }

    private static void assertTooLarge(String name, VideoOptions options, String reason) {
        assertRefused(() -> decode(bytes(name), 0, options), FailureKind.TOO_LARGE, reason);
    }

    private static void assertRefused(ThrowingCallable decoding, FailureKind kind, String reason) {
        assertThatThrownBy(decoding)
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        RecordException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }
}
