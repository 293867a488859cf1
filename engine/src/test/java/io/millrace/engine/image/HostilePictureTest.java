package io.millrace.engine.image;

import static io.millrace.engine.FailureKind.CORRUPT;
import static io.millrace.engine.FailureKind.TIMEOUT;
import static io.millrace.engine.FailureKind.TOO_LARGE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.RecordDeadline;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.testing.Damage;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small files that ask a decoder for much. They are built as Latin-1 text, in which a character is a byte. */
@Timeout(120)
class HostilePictureTest {
    private static final long MAX_ALLOCATED_BYTES = 64 << 20;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final String SOF0 = "\u00ff\u00c0";
    private static final String SOF2 = "\u00ff\u00c2";
    private static final String SOS = "\u00ff\u00da";

    static Stream<Arguments> harmlessOnceIgnored() throws IOException {
        String exif = exif(20_000, 500_000);
        String loop = "II*\0" + le(4, 8) + le(2, 1) + entry(0x8769, 4, 1, 8) + le(4, 8);
        String zeros = deflatedZeros(80 << 20);
        String profile = segment(0xe2, "ICC_PROFILE\0\1\1" + "\u00ff".repeat(60_000));
        String gif = file("plain.gif");
        String bmp = file("alpha.bmp");
        String v5 = "BM" + le(8, bmp.length() + 84) + le(4, 138) + le(4, 124) + bmp.substring(18, 54) + "\0".repeat(16)
                + "DEBM" + "\0".repeat(52) + le(4, 124) + le(4, Integer.MAX_VALUE) + le(4, 0) + bmp.substring(54);
        return Stream.of(
                argumentSet("PNG tags that share a block", "plain.png", png("eXIf", exif)),
                argumentSet("PNG directories in a loop", "plain.png", png("eXIf", loop)),
                argumentSet("PNG zTXt", "plain.png", png("zTXt", "a\0\0" + zeros)),
                argumentSet(
                        "PNG iTXt", "palette.png", png("palette.png", "iTXt", "XML:com.adobe.xmp\0\1\0\0\0" + zeros)),
                argumentSet("PNG iCCP", "plain.png", png("iCCP", "a\0\0" + zeros)),
                argumentSet("WebP tags that share a block", "plain.webp", riff(webpChunks() + "EXIF" + sized(exif))),
                argumentSet(
                        "WebP canvas of a still picture",
                        "plain.webp",
                        riff("VP8X" + sized("\0".repeat(4) + "\u00ff".repeat(6)) + webpChunks())),
                argumentSet(
                        "JPEG tags that share a block",
                        "plain.jpg",
                        jpeg(segment(0xe1, "Exif\0\0" + exif(2700, 32_000)))),
                argumentSet("JPEG comments", "plain.jpg", jpeg(segment(0xfe, "").repeat(200_000))),
                argumentSet("JPEG profile", "cmyk.jpg", insert(file("cmyk.jpg"), 2, profile.repeat(100))),
                argumentSet(
                        "GIF data past the frame's end",
                        "plain.gif",
                        insert(gif, gif.length() - 2, "\u00ff".repeat(256 * 20_000))),
                argumentSet("BMP profile", "alpha.bmp", v5));
    }

    @ParameterizedTest
    @MethodSource("harmlessOnceIgnored")
    void readsThePixelsAndIgnoresTheRest(String original, String file) {
        assertThat(frugally(() -> decode(file)).toBgr())
                .isEqualTo(decode(file(original)).toBgr());
    }

    @Test
    void readsATiffWhoseOtherTagsShareABlockAndWhoseDirectoriesLoop() {
        Map<Integer, long[]> tags = new TreeMap<>();
        for (int tag = 1000; tag < 21_000; tag++) {
            tags.put(tag, new long[] {500_000, 8});
        }
        String file = tiff("\7".repeat(2_000_000), tags);

        assertThat(frugally(() -> decode(file)).rgb(7, 7)).isEqualTo(0x070707);
    }

    static Stream<Arguments> refused() {
        String progressive = file("progressive.jpg");
        String huge = resized(progressive, SOF2, 12_000);
        String end = progressive.substring(progressive.lastIndexOf(SOS), progressive.length() - 2);
        String scans = insert(progressive, progressive.length() - 2, end.repeat(5000));
        String fewerScans = insert(progressive, progressive.length() - 2, end.repeat(50));
        String gif = file("plain.gif");
        String bmp = file("png-inside.bmp").substring(0, 54);
        String canvas = file("animated-on-canvas.webp");
        String hugePng = replace(file("plain.png"), 8, chunk("IHDR", be(4, 30_000) + be(4, 30_000) + "\10\2\0\0\0"));
        String deepPng = replace(file("plain.png"), 8, chunk("IHDR", be(4, 9000) + be(4, 9000) + "\20\6\0\0\0"));
        String table = segment(0xc4, "\0".repeat(17));
        return Stream.of(
                argumentSet("JPEG of thousands of scans", scans, TOO_LARGE, "64 scans"),
                argumentSet("large JPEG of many scans", resized(fewerScans, SOF2, 5000), TOO_LARGE, "scans pass over"),
                argumentSet(
                        "JPEG with no data for its coefficients", resized(progressive, SOF2, 4000), CORRUPT, "cut off"),
                argumentSet("JPEG of thousands of tables", jpeg(table.repeat(100_000)), TOO_LARGE, "segments"),
                argumentSet(
                        "JPEG with a second frame",
                        insert(huge, 2, segment(0xc0, "\10\0\1\0\1\1\1\21\0")),
                        CORRUPT,
                        "two frame"),
                argumentSet("PNG of too many pixels", deepPng, TOO_LARGE, "9000 x 9000"),
                argumentSet("TIFF strip of a larger JPEG", tiff(huge, tags(259, 7)), CORRUPT, "12000 x 12000"),
                argumentSet(
                        "TIFF strip of a smaller JPEG",
                        tiff(resized(file("plain.jpg"), SOF0, 4), tags(259, 7)),
                        CORRUPT,
                        "4 x 4"),
                argumentSet(
                        "TIFF strip of many scans", tiff(resized(scans, SOF2, 8), tags(259, 7)), TOO_LARGE, "64 scans"),
                argumentSet(
                        "old-style TIFF of a larger JPEG", tiff(huge, tags(259, 6, 513, 8)), CORRUPT, "12000 x 12000"),
                argumentSet(
                        "TIFF of a huge tile", tiff(huge, tags(259, 7, 322, 12_000, 323, 12_000)), TOO_LARGE, "12000"),
                argumentSet(
                        "TIFF of tall, thin tiles",
                        tiff("x", tags(256, 60_000, 322, 16, 323, 60_000)),
                        TOO_LARGE,
                        "tiles"),
                argumentSet(
                        "TIFF of one-pixel tiles",
                        tiff("x", tags(256, 2000, 257, 2000, 322, 1, 323, 1)),
                        TOO_LARGE,
                        "tiles"),
                argumentSet("TIFF of empty strips", tiff("x", tags(278, 0)), CORRUPT, "8 x 0"),
                argumentSet("TIFF of many samples", tiff("x", tags(277, 65_535)), TOO_LARGE, "65535 samples"),
                argumentSet(
                        "TIFF of wide pixels",
                        tiff("x", tags(256, 7000, 257, 7000, 258, 32, 277, 32)),
                        TOO_LARGE,
                        "MiB"),
                argumentSet(
                        "TIFF of more bands than samples",
                        tiff("x", tags(256, 5000, 257, 5000, 258, 64, 259, 8, 277, 1, 339, 3)),
                        TOO_LARGE,
                        "MiB"),
                argumentSet("TIFF strips that share their data", overlappingStrips(), TOO_LARGE, "overlap"),
                argumentSet("GIF of a huge canvas", replace(gif, 6, le(4, -1)), TOO_LARGE, "65535 x 65535"),
                argumentSet(
                        "GIF of a huge frame",
                        replace(gif, gif.indexOf(",\0\0\0\0") + 5, le(4, -1)),
                        TOO_LARGE,
                        "65535"),
                argumentSet(
                        "WebP of a huge canvas",
                        replace(canvas, 24, le(3, 19_999).repeat(2)),
                        TOO_LARGE,
                        "20000"),
                argumentSet("WebP frame outside its canvas", replace(canvas, 24, le(3, 9)), CORRUPT, "outside"),
                argumentSet(
                        "WebP of endless transforms", lossless("101".repeat(100_000)), CORRUPT, "repeats a transform"),
                argumentSet(
                        "WebP of endless prefix codes",
                        lossless("0010000" + ("101" + "1".repeat(8)).repeat(4) + "1000"),
                        TOO_LARGE,
                        "65536 groups"),
                argumentSet(
                        "WebP whose data ends before its pixels",
                        lossless("000" + "1100" + "10000000" + "1000".repeat(4)),
                        CORRUPT,
                        "cut off"),
                argumentSet("BMP of a larger PNG", bmp + hugePng, TOO_LARGE, "30000"),
                argumentSet("BMP of a larger JPEG", replace(bmp, 30, le(4, 4)) + huge, TOO_LARGE, "12000"),
                argumentSet(
                        "BMP of absent run lengths",
                        replace(file("run-lengths.bmp"), 34, le(4, 2_000_000_000)),
                        CORRUPT,
                        "cut off"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void refusesBeforeTakingMemory(String file, FailureKind kind, String words) {
        assertThatThrownBy(() -> frugally(() -> decode(file)))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        RecordException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    static List<String> files() {
        return Cases.named("file-");
    }

    @ParameterizedTest
    @MethodSource("files")
    void damageGivesAPictureWithinTheLimitsOrARefusal(String name) {
        Random random = new Random(name.hashCode());
        Limits limits = Limits.DEFAULT.withMaxPixels(100_000);
        byte[] valid = Cases.bytes("file-" + name);
        for (int trial = 0; trial < Integer.getInteger("millrace.trials", 40); trial++) {
            byte[] damaged = trial % 2 == 0 ? Damage.of(valid, random) : withExtremeNumbers(valid, random);
            try {
                Picture picture = frugally(() -> Picture.decode(damaged, limits));
                assertThat(picture.width() * picture.height()).isBetween(1, 100_000);
            } catch (RecordException e) {
                assertThat(String.valueOf(e.getMessage()).lines()).hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpg", "png", "webp", "bmp", "gif", "tiff"})
    void decodingStopsAtTheDeadlineAndAtAnInterrupt(String suffix) {
        String file = file("plain." + suffix);

        assertThatThrownBy(() -> RecordDeadline.within(Duration.ZERO, () -> decode(file)))
                .isInstanceOfSatisfying(
                        RecordException.class, e -> assertThat(e.kind()).isEqualTo(TIMEOUT));
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> decode(file)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void theTimeLimitReachesTheDecoderThroughATaskOfOnesOwn() {
        Task<Integer> measuring = new Task<>() {
            @Override
            public Class<Integer> answerType() {
                return Integer.class;
            }

            @Override
            public Handler<Integer> open(TaskContext context) {
                return record ->
                        new Step.Done<>(Picture.decode(record, context.limits()).width());
            }
        };
        byte[] large = Pictures.black(1500, 1500);
        EngineOptions hasty = EngineOptions.DEFAULT.withTimeout(Duration.ofMillis(1));

        try (Predictor<Integer> predictor =
                Predictor.open(measuring, Models.of(Models.scaling(1)), hasty, Limits.DEFAULT)) {
            assertThat(predictor
                            .predictAll(Collections.singletonList(large))
                            .get(0)
                            .failure()
                            .kind())
                    .isEqualTo(TIMEOUT);
        }
        assertThat(Picture.decode(large, Limits.DEFAULT).width()).isEqualTo(1500);
    }

    /** Counts every byte that is allocated, so it holds under any heap and any collector. */
    private static <T> T frugally(Supplier<T> work) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
            return work.get();
        } finally {
            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(MAX_ALLOCATED_BYTES);
        }
    }

    /** Headers and directories lie at a file's two ends. */
    private static byte[] withExtremeNumbers(byte[] valid, Random random) {
        byte[] file = valid.clone();
        for (int change = random.nextInt(3); change >= 0; change--) {
            int offset = random.nextInt(Math.min(200, file.length - 4));
            int at = random.nextBoolean() ? offset : file.length - 4 - offset;
            Arrays.fill(file, at, at + 1 + random.nextInt(4), new byte[] {0, 1, 0x7f, -128, -1}[random.nextInt(5)]);
        }
        return file;
    }

    private static Picture decode(String file) {
        return Picture.decode(file.getBytes(ISO_8859_1), Limits.DEFAULT);
    }

    private static String file(String name) {
        return new String(Cases.bytes("file-" + name), ISO_8859_1);
    }

    private static String exif(int tags, int blockBytes) {
        StringBuilder block =
                new StringBuilder("II*\0" + le(4, 8 + blockBytes) + "\1".repeat(blockBytes) + le(2, tags));
        for (int i = 0; i < tags; i++) {
            block.append(entry(1000 + i, 7, blockBytes, 8));
        }
        return block + le(4, 0);
    }

    /** Tags of one number each, as a tag and its value in turn. */
    private static Map<Integer, long[]> tags(int... tagsAndValues) {
        Map<Integer, long[]> tags = new TreeMap<>();
        for (int i = 0; i < tagsAndValues.length; i += 2) {
            tags.put(tagsAndValues[i], new long[] {1, tagsAndValues[i + 1]});
        }
        return tags;
    }

    /** An RGB picture of 8 x 8 in one strip, whose directory is its own successor. Each tag has a count and a value. */
    private static String tiff(String data, Map<Integer, long[]> others) {
        Map<Integer, long[]> tags = tags(256, 8, 257, 8, 258, 8, 262, 2, 273, 8, 277, 3, 279, data.length());
        tags.putAll(others);
        StringBuilder file = new StringBuilder("II*\0" + le(4, 8 + data.length()) + data + le(2, tags.size()));
        tags.forEach((tag, field) -> file.append(entry(tag, 4, field[0], field[1])));
        return file + le(4, 8 + data.length());
    }

    private static String overlappingStrips() {
        Map<Integer, long[]> tags = tags(257, 60_000, 259, 8, 278, 1);
        tags.put(273, new long[] {60_000, 8});
        tags.put(279, new long[] {60_000, 240_008});
        return tiff(le(4, 8).repeat(60_000) + le(4, 480_000).repeat(60_000), tags);
    }

    private static String entry(int tag, int type, long count, long value) {
        return le(2, tag) + le(2, type) + le(4, count) + le(4, value);
    }

    private static String png(String type, String content) {
        return png("plain.png", type, content);
    }

    private static String png(String name, String type, String content) {
        return insert(file(name), 33, chunk(type, content));
    }

    private static String chunk(String type, String content) {
        CRC32 checksum = new CRC32();
        checksum.update((type + content).getBytes(ISO_8859_1));
        return be(4, content.length()) + type + content + be(4, checksum.getValue());
    }

    private static String deflatedZeros(int count) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(packed)) {
            byte[] block = new byte[1 << 20];
            for (int written = 0; written < count; written += block.length) {
                out.write(block);
            }
        }
        return packed.toString(ISO_8859_1);
    }

    private static String jpeg(String segments) {
        return insert(file("plain.jpg"), 2, segments);
    }

    private static String segment(int marker, String content) {
        return "\u00ff" + (char) marker + be(2, content.length() + 2) + content;
    }

    private static String resized(String jpeg, String frameMarker, int side) {
        return replace(jpeg, jpeg.indexOf(frameMarker) + 5, be(2, side).repeat(2));
    }

    private static String webpChunks() {
        return file("plain.webp").substring(12);
    }

    /** A lossless WebP of 1024 x 1024, with these bits after its size. */
    private static String lossless(String bits) {
        BitSet packed = new BitSet();
        for (int i = 0; i <= bits.length(); i++) {
            packed.set(i, i == bits.length() || bits.charAt(i) == '1');
        }
        return riff("VP8L" + sized("/" + le(4, 1023 | 1023 << 14) + new String(packed.toByteArray(), ISO_8859_1)));
    }

    private static String riff(String chunks) {
        return "RIFF" + sized("WEBP" + chunks);
    }

    private static String sized(String content) {
        return le(4, content.length()) + content;
    }

    private static String insert(String file, int at, String part) {
        return file.substring(0, at) + part + file.substring(at);
    }

    private static String replace(String file, int at, String part) {
        return file.substring(0, at) + part + file.substring(at + part.length());
    }

    private static String le(int bytes, long value) {
        return new String(
                ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                0,
                bytes,
                ISO_8859_1);
    }

    private static String be(int bytes, long value) {
        return new StringBuilder(le(bytes, value)).reverse().toString();
    }
}
