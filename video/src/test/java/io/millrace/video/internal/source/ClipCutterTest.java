package io.millrace.video.internal.source;

import static io.millrace.video.internal.Cases.EVERY_FRAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.testing.Pictures;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.Cases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClipCutterTest {
    private static final ClipSize USUAL = new ClipSize(2000, 1 << 20);

    @TempDir
    Path folder;

    private final Set<String> reasons = new LinkedHashSet<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "whole.mp4",
                "b-frames.ts",
                "b-frames.h264",
                "audio-first.ts",
                "clock-wraps.ts",
                "h265.mp4",
                "h265.ts",
                "h265-10-bits.mkv",
                "vp9.webm",
                "av1.mkv",
                "mjpeg.mkv",
                "bt709-full.mp4",
                "wide-pixels.ts",
                "narrow-pixels.webm",
                "variable-rate.mp4",
                "turned-90.mp4",
                "turned-180.mp4",
                "turned-270-mirrored.mp4",
                "flipped.mp4"
            })
    void copiedClipsHoldTheVeryFramesOfTheirSource(String name) {
        List<VideoSegment> clips = cut(Cases.path(name), new ClipSize(1300, 1 << 20));

        assertThat(reasons).isEmpty();
        assertThat(exactly(frames(clips, EVERY_FRAME)))
                .isEqualTo(exactly(read(Cases.path(name), VideoOptions.MAX_FPS)));
    }

    @Test
    void cutsAtTheKeyFrameNearestToTheTarget() {
        assertThat(cut(Cases.path("whole.mp4"), USUAL))
                .extracting(VideoSegment::firstMs)
                .containsExactly(0L, 1667L);
        assertThat(cut(Cases.path("mjpeg.mkv"), new ClipSize(500, 1 << 20)))
                .extracting(VideoSegment::firstMs)
                .containsExactly(0L, 500L, 1000L, 1500L);
    }

    @Test
    void theJobTakesTheSameFramesAsFromTheWholeFileThoughTheRateVaries() throws IOException {
        Path file = folder.resolve("jitter.mp4");
        Random random = new Random(1);
        try (VideoWriter writer = new VideoWriter(file, 3)) {
            for (long ms = 0; ms < 20_000; ms += 5 + random.nextInt(120)) {
                writer.write(Pictures.of(16, 16, (x, y) -> 0), ms);
            }
        }

        assertThat(frames(cut(file, new ClipSize(300, 1 << 20)), VideoOptions.DEFAULT))
                .extracting(Frame::timestampMs)
                .isEqualTo(read(file, 5).stream().map(Frame::timestampMs).toList());
    }

    @ParameterizedTest
    @CsvSource({"open-gop.mp4, 46", "mpeg4.mp4, 20", "mpeg4.avi, 20"})
    void anOpenGopLosesOnlyTheFramesThatNeedTheClipBefore(String name, int frameCount) {
        List<Frame> frames = frames(cut(Cases.path(name), new ClipSize(1300, 1 << 20)), EVERY_FRAME);

        assertThat(reasons).isEmpty();
        assertThat(frames).hasSizeBetween(frameCount - 4, frameCount - 1).allMatch(ClipCutterTest::isOnTime);
    }

    @Test
    void followsAChangeOfSizeAndAJumpOfTheClock() throws IOException {
        Path joined = Files.write(folder.resolve("joined.ts"), Cases.bytes("bt709.ts"));
        Files.write(joined, Cases.bytes("large.ts"), StandardOpenOption.APPEND);

        assertThat(exactly(frames(cut(joined, USUAL), EVERY_FRAME)))
                .hasSize(40)
                .isEqualTo(exactly(read(joined, VideoOptions.MAX_FPS)));
    }

    @ParameterizedTest
    @CsvSource({
        "long-gop.mp4, 150, its key frames are over 6.0 s apart",
        "intra-refresh.ts, 80, its key frames are over 6.0 s apart",
        "mpeg2.ts, 20, 'a clip cannot hold its codec, mpeg2video'",
        "vp8.webm, 20, 'a clip cannot hold its codec, vp8'"
    })
    void reencodesWhatCannotBeCopiedAndSaysWhy(String name, int frameCount, String reason) {
        List<VideoSegment> clips = cut(Cases.path(name), USUAL);
        List<Frame> frames = frames(clips, EVERY_FRAME);

        assertThat(reasons).containsExactly(reason);
        assertThat(clips).allMatch(clip -> clip.firstMs() % 2000 == 0 && clip.lastMs() - clip.firstMs() < 2000);
        assertThat(frames).hasSize(frameCount);
        for (int n = 0; n < frameCount; n++) {
            assertThat(frames.get(n).timestampMs()).isEqualTo(100L * n);
            // A lossy encoder may take two neighbouring greys for one.
            assertThat(Cases.number(frames.get(n))).isBetween(n % 30 - 1, n % 30 + 1);
        }
    }

    @Test
    void joinsAStreamLongBeforeItsFirstKeyFrame() throws IOException {
        Path file = Files.createFile(folder.resolve("late.ts"));
        // This file has a key frame after all, in its second half.
        byte[] predicted = Cases.bytes("no-key-frame.ts");
        predicted = Arrays.copyOf(predicted, predicted.length / 188 / 2 * 188);
        for (int i = 0; i < 1200; i++) {
            Files.write(file, predicted, StandardOpenOption.APPEND);
        }
        Files.write(file, Cases.bytes("b-frames.ts"), StandardOpenOption.APPEND);

        assertThat(frames(cut(file, USUAL), EVERY_FRAME)).hasSize(20).allMatch(ClipCutterTest::isOnTime);
        assertThat(reasons).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"b-frames.mkv", "vp9.webm", "mjpeg.mkv", "noise-h264.ts", "noise-h265.ts"})
    void aFileThatIsCutOffGivesWholeFramesAndThenAnError(String name) throws IOException {
        byte[] whole = Cases.bytes(name);
        Path file = Files.write(folder.resolve(name), Arrays.copyOf(whole, whole.length * 9 / 10 | 1));
        List<VideoSegment> clips = new ArrayList<>();

        assertThatThrownBy(() -> cut(file, USUAL, clips)).hasMessage("it is cut off");
        assertThatThrownBy(() -> read(file, 5)).hasMessage("it is cut off");

        assertThat(exactly(frames(clips, EVERY_FRAME)))
                .isNotEmpty()
                .isSubsetOf(exactly(read(Cases.path(name), VideoOptions.MAX_FPS)));
    }

    @Test
    void aLiveRecordingThatStatesNoLengthIsWhole() {
        assertThat(frames(cut(Cases.path("live.mkv"), USUAL), EVERY_FRAME)).hasSize(20);
    }

    @Test
    void sendsNoFrameThatWasTrimmedAway() {
        List<Frame> frames = frames(cut(Cases.path("trimmed.mp4"), USUAL), EVERY_FRAME);

        assertThat(frames).hasSize(15);
        assertThat(Cases.number(frames.get(0))).isEqualTo(5);
        assertThat(frames.get(0).timestampMs()).isZero();
    }

    @Test
    void reencodesOnlyTheGopThatWouldNotFitARecord() throws IOException {
        Path file = folder.resolve("noisy middle.mp4");
        Random random = new Random(1);
        try (VideoWriter writer = new VideoWriter(file, 20)) {
            for (int n = 0; n < 60; n++) {
                int noise = n / 20 == 1 ? 96 : 1;
                writer.write(Pictures.of(96, 96, (x, y) -> 0x010101 * (x + random.nextInt(noise))), 100L * n);
            }
        }

        List<VideoSegment> clips = cut(file, new ClipSize(2000, 20_000));

        assertThat(reasons).containsExactly("a clip would not fit a record of 20000 bytes");
        assertThat(clips).allMatch(clip -> clip.bytes().length <= 20_000);
        List<String> frames = exactly(frames(clips, EVERY_FRAME));
        List<String> original = exactly(read(file, VideoOptions.MAX_FPS));
        assertThat(frames).hasSize(60).containsAll(original.subList(0, 20)).containsAll(original.subList(40, 60));
    }

    private static boolean isOnTime(Frame frame) {
        return Cases.number(frame) == frame.timestampMs() / 100 % 30;
    }

    private List<VideoSegment> cut(Path file, ClipSize size) {
        return cut(file, size, new ArrayList<>());
    }

    private List<VideoSegment> cut(Path file, ClipSize size, List<VideoSegment> clips) {
        try (VideoSource source = VideoSource.open(file);
                VideoSegments cutter =
                        new ClipCutter(source, size, 1 << 20, reasons::add, ms -> reasons.add("damage"))) {
            for (VideoSegment clip = cutter.next(); clip != null; clip = cutter.next()) {
                clips.add(clip);
            }
        }
        return clips;
    }

    private static List<Frame> frames(List<VideoSegment> clips, VideoOptions options) {
        return clips.stream()
                .flatMap(clip -> Cases.decode(clip.bytes(), clip.firstMs(), options).stream())
                .toList();
    }

    private static List<Frame> read(Path file, double fps) {
        try (VideoSource source = VideoSource.open(file)) {
            return Cases.all(new SourceFrames(source, fps, 1 << 20, ms -> {}));
        }
    }

    private static List<String> exactly(List<Frame> frames) {
        return frames.stream()
                .map(frame -> frame.timestampMs() + " ms, " + frame.picture().width() + " wide, "
                        + Arrays.hashCode(frame.picture().toBgr()))
                .toList();
    }
}
