package io.millrace.engine.tensor;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** The elements of NumPy's type {@code U}: each string in UTF-32, padded with zeros to one width. */
final class NpyStrings {
    private static final Charset UTF_32 = Charset.forName("UTF-32LE");

    private NpyStrings() {}

    /** The code points of the longest string. */
    static int width(Tensor tensor) {
        return Math.max(
                1,
                tensor.strings().stream()
                        .mapToInt(text -> text.codePointCount(0, text.length()))
                        .max()
                        .orElse(1));
    }

    static ByteBuffer encode(Tensor tensor) {
        int elementBytes = Integer.BYTES * width(tensor);
        ByteBuffer data = ByteBuffer.allocate(Math.multiplyExact(elementBytes, tensor.count()));
        for (int i = 0; i < tensor.count(); i++) {
            data.put(i * elementBytes, tensor.strings().get(i).getBytes(UTF_32));
        }
        return data;
    }

    static Tensor decode(byte[] data, int width, long... shape) {
        int elementBytes = Integer.BYTES * width;
        List<String> strings = new ArrayList<>();
        ByteBuffer codePoints = ByteBuffer.wrap(data);
        for (int start = 0; start < data.length; start += elementBytes) {
            int end = start + elementBytes;
            while (end > start && codePoints.getInt(end - Integer.BYTES) == 0) {
                end -= Integer.BYTES;
            }
            strings.add(new String(data, start, end - start, UTF_32));
        }
        return Tensor.ofStrings(strings, shape);
    }
}
