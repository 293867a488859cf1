package io.millrace.engine.tensor;

import static io.millrace.engine.FailureKind.CORRUPT;
import static io.millrace.engine.FailureKind.TOO_LARGE;
import static io.millrace.engine.FailureKind.UNSUPPORTED_FORMAT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** NumPy's {@code .npy} format: one array of numbers or strings, in either byte order and either axis order. */
public final class Npy {
    private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
    private static final int MAX_HEADER_BYTES = 10_000;
    private static final int MAX_AXES = 64;
    private static final Pattern TYPE = Pattern.compile("['\"]descr['\"]\\s*:\\s*['\"]([<>|=]?)(\\w+)['\"]");
    private static final Pattern COLUMN_MAJOR = Pattern.compile("['\"]fortran_order['\"]\\s*:\\s*True");
    private static final Pattern SHAPE = Pattern.compile("['\"]shape['\"]\\s*:\\s*\\(([\\d\\s,L]*)\\)");
    private static final Pattern STRINGS = Pattern.compile("U([1-9]\\d{0,7})");

    /** What a string takes on the heap beside its characters. */
    private static final int STRING_OVERHEAD_BYTES = 48;

    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final Map<DataType, String> CODES = Map.ofEntries(
            Map.entry(DataType.FLOAT16, "f2"),
            Map.entry(DataType.FLOAT32, "f4"),
            Map.entry(DataType.FLOAT64, "f8"),
            Map.entry(DataType.INT8, "i1"),
            Map.entry(DataType.INT16, "i2"),
            Map.entry(DataType.INT32, "i4"),
            Map.entry(DataType.INT64, "i8"),
            Map.entry(DataType.UINT8, "u1"),
            Map.entry(DataType.UINT16, "u2"),
            Map.entry(DataType.UINT32, "u4"),
            Map.entry(DataType.UINT64, "u8"),
            Map.entry(DataType.BOOL, "b1"));

    private Npy() {}

    /** Reads one array, or throws a {@link RecordException} that says why not. */
    public static Tensor read(byte[] file, Limits limits) {
        try {
            return read(new ByteArrayInputStream(file), limits.maxTensorBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes one array. NumPy has no {@code bfloat16}, so that is written as {@code float32}. */
    public static byte[] write(Tensor tensor) {
        boolean strings = tensor.type() == DataType.STRING;
        if (!strings && !CODES.containsKey(tensor.type())) {
            return write(tensor.cast(tensor.type().isFloating() ? DataType.FLOAT32 : DataType.INT8));
        }
        String lengths = Arrays.stream(tensor.shape()).mapToObj(Long::toString).collect(Collectors.joining(", "));
        String header = "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s%s), }"
                .formatted(
                        tensor.type().bits() == 8 ? "|" : "<",
                        strings ? "U" + NpyStrings.width(tensor) : CODES.get(tensor.type()),
                        lengths,
                        tensor.rank() == 1 ? "," : "");
        header += " ".repeat(Math.floorMod(-(header.length() + 11), 64)) + "\n";
        ByteBuffer elements = strings ? NpyStrings.encode(tensor) : tensor.bytes();
        byte[] file = new byte[10 + header.length() + elements.remaining()];
        ByteBuffer.wrap(file)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .put(new byte[] {1, 0})
                .putShort((short) header.length())
                .put(header.getBytes(ISO_8859_1))
                .put(elements);
        return file;
    }

    static Tensor read(InputStream in, long maxBytes) throws IOException {
        String header = header(in);
        Matcher typeField = TYPE.matcher(header);
        String code = typeField.find() ? typeField.group(2) : "";
        Matcher strings = STRINGS.matcher(code);
        int stringWidth = strings.matches() ? Integer.parseInt(strings.group(1)) : 0;
        DataType type = stringWidth > 0 ? DataType.STRING : type(code);
        long[] shape = shape(header);
        if (shape.length > MAX_AXES) {
            throw new RecordException(TOO_LARGE, "the array has more than NumPy's limit of " + MAX_AXES + " axes");
        }
        double count = (double) DataType.UINT8.sizeBytes(shape);
        double sizeBytes = count * (stringWidth > 0 ? Integer.BYTES * stringWidth : type.bits() / 8.0);
        if (sizeBytes + (stringWidth > 0 ? count * STRING_OVERHEAD_BYTES : 0) > (double) maxBytes
                || Arrays.stream(shape).anyMatch(length -> length > maxBytes)) {
            throw new RecordException(
                    TOO_LARGE,
                    "the array " + type + Arrays.toString(shape) + " is past the limit of " + maxBytes + " bytes");
        }
        byte[] data = exactly(in, (int) sizeBytes);
        if (typeField.group(1).equals(">")) {
            swapBytes(data, stringWidth > 0 ? Integer.BYTES : type.bits() / 8);
        }
        Function<long[], Tensor> shaped = lengths -> stringWidth > 0
                ? NpyStrings.decode(data, stringWidth, lengths)
                : Tensor.wrap(type, ByteBuffer.wrap(data), lengths);
        if (!COLUMN_MAJOR.matcher(header).find()) {
            return shaped.apply(shape);
        }
        int[] reversed =
                IntStream.range(0, shape.length).map(i -> shape.length - 1 - i).toArray();
        long[] stored = Arrays.stream(reversed).mapToLong(i -> shape[i]).toArray();
        return shaped.apply(stored).transpose(reversed);
    }

    private static String header(InputStream in) throws IOException {
        if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
            throw new RecordException(UNSUPPORTED_FORMAT, "not a NumPy array; save it with numpy.save");
        }
        int lengthBytes = exactly(in, 2)[0] == 1 ? 2 : 4;
        int length = ByteBuffer.wrap(Arrays.copyOf(exactly(in, lengthBytes), 4))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        if (length < 0 || length > MAX_HEADER_BYTES) {
            throw new RecordException(CORRUPT, "the .npy header is damaged");
        }
        return new String(exactly(in, length), ISO_8859_1);
    }

    private static DataType type(String code) {
        return CODES.entrySet().stream()
                .filter(entry -> entry.getValue().equals(code))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new RecordException(
                        UNSUPPORTED_FORMAT,
                        code.startsWith("O")
                                ? "the array holds pickled objects, which are refused; save an array of numbers"
                                : "the array does not hold plain real numbers, booleans or Unicode strings"));
    }

    private static long[] shape(String header) {
        Matcher field = SHAPE.matcher(header);
        if (!field.find()) {
            throw new RecordException(CORRUPT, "the .npy header has no valid shape");
        }
        return NUMBER.matcher(field.group(1))
                .results()
                .mapToLong(number -> (long) Double.parseDouble(number.group()))
                .toArray();
    }

    /** Takes memory only as the bytes arrive, so a header cannot claim it. */
    private static byte[] exactly(InputStream in, int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new RecordException(CORRUPT, "the .npy array is cut off");
        }
        return bytes;
    }

    private static void swapBytes(byte[] data, int width) {
        for (int start = 0; start < data.length; start += width) {
            for (int low = start, high = start + width - 1; low < high; low++, high--) {
                byte kept = data[low];
                data[low] = data[high];
                data[high] = kept;
            }
        }
    }
}
