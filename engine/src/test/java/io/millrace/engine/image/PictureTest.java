package io.millrace.engine.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PictureTest {
    static List<String> files() {
        return Cases.named("file-");
    }

    @ParameterizedTest
    @MethodSource("files")
    void decodesThePixelsThatPillowDoes(String name) {
        // Lossy formats leave the smoothing of their half-size colour planes to the decoder.
        double tolerance = name.matches(".*(jpg|jpeg.tiff|webp)") && !name.matches("lossless.*|animated.*") ? 4 : 0;

        assertThat(meanError(decode(Cases.bytes("file-" + name)), Cases.array("pixels-" + name)))
                .isLessThanOrEqualTo(tolerance);
    }

    @ParameterizedTest
    @MethodSource("files")
    void ignoresBytesAfterTheEnd(String name) {
        byte[] file = Cases.bytes("file-" + name);
        byte[] longer = Arrays.copyOf(file, file.length + 200);
        System.arraycopy(file, 0, longer, file.length + 150, Math.min(50, file.length));

        assertThat(decode(longer).toBgr()).isEqualTo(decode(file).toBgr());
    }

    @ParameterizedTest
    @MethodSource("files")
    void neverFillsInWhatWasCutOff(String name) {
        byte[] file = Cases.bytes("file-" + name);
        byte[] whole = decode(file).toBgr();
        for (int length = file.length - 1; length >= 20; length -= 1 + (file.length - length) / 4) {
            try {
                assertThat(Arrays.equals(decode(Arrays.copyOf(file, length)).toBgr(), whole))
                        .as("%d of %d bytes give the whole picture", length, file.length)
                        .isTrue();
            } catch (RecordException e) {
                assertThat(e.kind()).isEqualTo(FailureKind.CORRUPT);
            }
        }
    }

    static List<String> flatFiles() {
        return Cases.named("flat-");
    }

    @ParameterizedTest
    @MethodSource("flatFiles")
    void readsAPictureThatCompressesWell(String name) {
        assertThat(meanError(decode(Cases.bytes("flat-" + name)), Cases.array("pixels-" + name)))
                .isZero();
    }

    static List<String> unsupportedVariants() {
        return Cases.named("unsupported-");
    }

    @ParameterizedTest
    @MethodSource("unsupportedVariants")
    void namesAValidVariantThatItDoesNotRead(String words) {
        RecordException refusal = refusal(Cases.bytes("unsupported-" + words), Limits.DEFAULT);

        assertThat(refusal).hasMessageContaining(words);
        assertThat(refusal.kind()).isEqualTo(FailureKind.UNSUPPORTED_FORMAT);
    }

    @ParameterizedTest
    @CsvSource({"1, c5, hierarchical", "1, f7, JPEG-LS", "4, 0c, 12 bits"})
    void namesAJpegProcessThatItDoesNotRead(int offset, String value, String words) {
        byte[] file = Cases.bytes("file-plain.jpg");
        file[new String(file, ISO_8859_1).indexOf("\u00ff\u00c0") + offset] = (byte) Integer.parseInt(value, 16);
        RecordException refusal = refusal(file, Limits.DEFAULT);

        assertThat(refusal).hasMessageContaining(words);
        assertThat(refusal.kind()).isEqualTo(FailureKind.UNSUPPORTED_FORMAT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"baseline", "restarts", "scans"})
    void refusesAJpegWithALongRunOfLostData(String name) {
        Random random = new Random(1);
        for (int trial = 0; trial < 40; trial++) {
            byte[] file = Cases.bytes("textured-" + name);
            int from = random.nextInt(700, file.length - 1100);
            int to = trial % 2 == 0 ? file.length - 2 : from + 1024;
            Arrays.fill(file, from, to, (byte) (trial % 4 < 2 ? 0 : 0xff));

            assertThat(refusal(file, Limits.DEFAULT))
                    .as("bytes %d to %d of %d, in trial %d", from, to, file.length, trial)
                    .extracting(RecordException::kind)
                    .isEqualTo(FailureKind.CORRUPT);
        }
    }

    @Test
    void refusesAGifWhoseDataEndsBeforeItsFrame() {
        byte[] file = Cases.bytes("file-plain.gif");
        file[new String(file, ISO_8859_1).indexOf(",\0\0\0\0") + 7]++;

        assertThat(refusal(file, Limits.DEFAULT).kind()).isEqualTo(FailureKind.CORRUPT);
    }

    @Test
    void refusesACutOffJpegThatWasGivenAnEndMarker() {
        byte[] file = Cases.bytes("file-plain.jpg");
        byte[] cut = Arrays.copyOf(file, file.length - 60);
        ByteBuffer.wrap(cut).putShort(cut.length - 2, (short) 0xffd9);

        assertThat(refusal(cut, Limits.DEFAULT).kind()).isEqualTo(FailureKind.CORRUPT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpg", "png", "webp", "bmp", "gif", "tiff"})
    void refusesMorePixelsThanTheLimit(String suffix) {
        RecordException refusal = refusal(Cases.bytes("file-plain." + suffix), new Limits(1 << 20, 949, 1 << 20, 64));

        assertThat(refusal.kind()).isEqualTo(FailureKind.TOO_LARGE);
        assertThat(refusal).hasMessageContaining("38 x 25");
    }

    @Test
    void refusesAHeaderThatClaimsGigabytes() {
        byte[] file = Cases.bytes("file-plain.jpg");
        int frame = new String(file, ISO_8859_1).indexOf("\u00ff\u00c0");
        ByteBuffer.wrap(file).putShort(frame + 5, (short) 60_000).putShort(frame + 7, (short) 60_000);

        assertThat(refusal(file, Limits.DEFAULT).kind()).isEqualTo(FailureKind.TOO_LARGE);
    }

    @ParameterizedTest
    @CsvSource({
        "....ftypheic....mif1heic, HEIC",
        "....ftypavif....mif1, AVIF",
        "....ftypmif1....mif1avif, AVIF",
        "....ftypisom, video",
        "{\"image\": 1}, kafka.image-field",
        "/9j/4AAQSkZJRg, base64",
        "BMW is not a bitmap at all, not a picture"
    })
    void namesWhatItWasGivenInstead(String start, String named) {
        RecordException refusal = refusal(start.getBytes(ISO_8859_1), Limits.DEFAULT);

        assertThat(refusal.kind()).isEqualTo(FailureKind.UNSUPPORTED_FORMAT);
        assertThat(refusal).hasMessageContaining(named);
    }

    private static Picture decode(byte[] file) {
        return Picture.decode(file, Limits.DEFAULT);
    }

    private static RecordException refusal(byte[] file, Limits limits) {
        return catchThrowableOfType(RecordException.class, () -> Picture.decode(file, limits));
    }

    private static double meanError(Picture picture, Tensor expected) {
        assertThat(expected.shape()).containsExactly(picture.height(), picture.width(), 3);
        return IntStream.range(0, expected.count())
                .mapToDouble(i -> {
                    int rgb = picture.rgb(i / 3 % picture.width(), i / 3 / picture.width());
                    return Math.abs((rgb >> (16 - 8 * (i % 3)) & 0xff) - expected.getDouble(i));
                })
                .average()
                .orElseThrow();
    }
}
