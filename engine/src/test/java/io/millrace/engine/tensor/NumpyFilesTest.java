package io.millrace.engine.tensor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.testing.Damage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures are NumPy's own, from {@code tools/numpy_files.py}. */
class NumpyFilesTest {
    private static final Tensor COUNT = Tensor.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);

    @ParameterizedTest
    @ValueSource(strings = {"saved.npz", "compressed.npz", "piped.npz"})
    void readsEveryLayoutThatNumpyWrites(String name) throws IOException {
        Map<String, Tensor> arrays = Npz.read(fixture(name), Limits.DEFAULT);

        assertThat(arrays.keySet()).containsExactly("plain", "big_endian", "column_major", "half", "bytes", "scalar");
        assertThat(arrays.remove("scalar")).isEqualTo(Tensor.of(new long[] {7}));
        assertThat(arrays.values())
                .allSatisfy(array -> assertThat(array.cast(DataType.FLOAT32)).isEqualTo(COUNT));
    }

    @Test
    void writesTheBytesThatNumpyDoes() throws IOException {
        assertThat(Npy.write(COUNT)).isEqualTo(fixture("plain.npy"));
    }

    @Test
    void readsWhatItWrites() {
        Map<String, Tensor> arrays = Map.of("a:0", COUNT, "b/c", Tensor.zeros(DataType.BOOL, 0));
        assertThat(Npz.read(Npz.write(arrays), Limits.DEFAULT)).isEqualTo(arrays);
    }

    @Test
    void refusesPickledArrays() throws IOException {
        assertThat(refusal(fixture("pickled.npy"), Limits.DEFAULT)).hasMessageContaining("pickled");
    }

    @Test
    void refusesAHeaderThatClaimsTooMuch() throws IOException {
        byte[] huge = new String(fixture("plain.npy"), ISO_8859_1)
                .replace("(2, 3), }          ", "(999999, 999999), }")
                .getBytes(ISO_8859_1);
        assertThat(refusal(huge, Limits.DEFAULT).kind()).isEqualTo(FailureKind.TOO_LARGE);
    }

    @Test
    void theLimitCountsAllOfAnArchivesArrays() throws IOException {
        assertThat(refusal(fixture("compressed.npz"), new Limits(1000, 1, 60, 1))
                        .kind())
                .isEqualTo(FailureKind.TOO_LARGE);
    }

    @Test
    void refusesAnArchiveOfEndlessEntriesBeforeListingThem() {
        byte[] file = withEntryRepeated(Npz.write(Map.of("a", COUNT)), 60_000);

        assertThat(refusal(file, Limits.DEFAULT)).hasMessageContaining("a directory of more than");
    }

    @Test
    void refusesEntriesThatShareTheirData() {
        byte[] file = withEntryRepeated(Npz.write(Map.of("a", Tensor.zeros(DataType.UINT8, 100_000))), 2000);

        assertThat(refusal(file, Limits.DEFAULT)).hasMessageContaining("arrays that overlap");
    }

    private static byte[] withEntryRepeated(byte[] archive, int times) {
        String text = new String(archive, ISO_8859_1);
        int entry = text.lastIndexOf("PK\1\2");
        int end = text.lastIndexOf("PK\5\6");
        ByteBuffer file = ByteBuffer.wrap(
                (text.substring(0, entry) + text.substring(entry, end).repeat(times) + text.substring(end))
                        .getBytes(ISO_8859_1));
        return file.order(ByteOrder.LITTLE_ENDIAN)
                .putInt(file.limit() - 10, times * (end - entry))
                .array();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain.npy", "saved.npz", "compressed.npz"})
    void damageGivesArraysOrARecordFailure(String name) throws IOException {
        byte[] valid = fixture(name);
        assertThat(refusal(Arrays.copyOf(valid, valid.length - 9), Limits.DEFAULT)
                        .kind())
                .isEqualTo(FailureKind.CORRUPT);
        for (int seed = 0; seed < 500; seed++) {
            try {
                Npz.read(Damage.of(valid, new Random(seed * 7919L)), Limits.DEFAULT);
            } catch (RecordException e) {
                assertThat(e.getMessage()).hasLineCount(1);
            }
        }
    }

    private static RecordException refusal(byte[] file, Limits limits) {
        return Assertions.assertThrows(RecordException.class, () -> Npz.read(file, limits));
    }

    private static byte[] fixture(String name) throws IOException {
        try (InputStream in = NumpyFilesTest.class.getResourceAsStream("/numpy/" + name)) {
            return in.readAllBytes();
        }
    }
}
