package io.millrace.engine.image;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * The first image file directory (IFD) of a TIFF, a BigTIFF or an EXIF block. It holds only the tags of {@link TiffTag}
 * and copies a value only when asked, so tags that share a block and directories that form a loop cost nothing.
 */
final class TiffDirectory {
    static final int HEADER_BYTES = 8;

    private static final int CLASSIC = 42;
    private static final int BIG = 43;
    private static final int LONG = 4;
    private static final int UNDEFINED = 7;
    private static final int ENTRY_BYTES = 12;

    /** The size of a value of each field type, by the type's number. */
    private static final int[] TYPE_BYTES = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};

    private static final Map<Integer, TiffTag> TAGS =
            Arrays.stream(TiffTag.values()).collect(Collectors.toUnmodifiableMap(tag -> tag.id, tag -> tag));

    /** A tag's values, which lie at an offset in a buffer, unless the file is damaged. */
    private record Field(int type, long count, ByteBuffer source, long offset) {}

    private final ByteOrder order;
    private final Map<TiffTag, Field> fields = new EnumMap<>(TiffTag.class);
    private boolean cutOff;

    private TiffDirectory(ByteOrder order) {
        this.order = order;
    }

    static TiffDirectory first(ByteBuffer file) throws IOException {
        file.order(unsigned(file, 0, 1) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        boolean big = unsigned(file, 2, 2) == BIG;
        int word = big ? 8 : 4;
        int countBytes = big ? 8 : 2;
        long start = unsigned(file, word, word);
        long entries = unsigned(file, start, countBytes);
        TiffDirectory directory = new TiffDirectory(file.order());
        int entryBytes = 4 + 2 * word;
        for (long at = start + countBytes; entries-- > 0 && at + entryBytes <= file.limit(); at += entryBytes) {
            TiffTag tag = TAGS.get((int) unsigned(file, at, 2));
            int type = (int) unsigned(file, at + 2, 2);
            long count = unsigned(file, at + 4, word);
            if (tag != null && count > 0 && type < TYPE_BYTES.length && TYPE_BYTES[type] > 0) {
                long value = at + 4 + word;
                long offset = count <= word / TYPE_BYTES[type] ? value : unsigned(file, value, word);
                directory.fields.putIfAbsent(tag, new Field(type, count, file, offset));
            }
        }
        directory.cutOff = entries >= 0;
        return directory;
    }

    /** Whether the file ends before the last entry. The entries before that have been read. */
    boolean isCutOff() {
        return cutOff;
    }

    boolean has(TiffTag tag) {
        return fields.containsKey(tag);
    }

    /** A tag's first value. */
    long number(TiffTag tag, long fallback) throws IOException {
        Field field = fields.get(tag);
        return field == null ? fallback : unsigned(field.source(), field.offset(), TYPE_BYTES[field.type()]);
    }

    /** A tag's values; none if it is absent. */
    long[] numbers(TiffTag tag) throws IOException {
        Field field = fields.get(tag);
        if (field == null) {
            return new long[0];
        }
        ByteBuffer values = values(tag, field);
        long[] numbers = new long[(int) field.count()];
        int width = TYPE_BYTES[field.type()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = unsigned(values, (long) i * width, width);
        }
        return numbers;
    }

    /** A tag's values as they are stored; none if it is absent. */
    byte[] bytes(TiffTag tag) throws IOException {
        Field field = fields.get(tag);
        ByteBuffer values = field == null ? ByteBuffer.allocate(0) : values(tag, field);
        byte[] bytes = new byte[values.remaining()];
        values.get(bytes);
        return bytes;
    }

    void set(TiffTag tag, long... numbers) {
        ByteBuffer values = ByteBuffer.allocate(4 * numbers.length).order(order);
        Arrays.stream(numbers).forEach(number -> values.putInt((int) number));
        fields.put(tag, new Field(LONG, numbers.length, values, 0));
    }

    void set(TiffTag tag, byte[] bytes) {
        fields.put(tag, new Field(UNDEFINED, bytes.length, ByteBuffer.wrap(bytes), 0));
    }

    void remove(TiffTag... tags) {
        Arrays.stream(tags).forEach(fields::remove);
    }

    /** A classic TIFF with this directory alone, in which the segments follow the header and each other. */
    byte[] write(Iterable<ByteBuffer> segments) throws IOException {
        int directoryAt = HEADER_BYTES;
        for (ByteBuffer segment : segments) {
            directoryAt = Math.addExact(directoryAt, segment.remaining());
        }
        Map<TiffTag, ByteBuffer> values = new EnumMap<>(TiffTag.class);
        for (Map.Entry<TiffTag, Field> field : fields.entrySet()) {
            values.put(field.getKey(), values(field.getKey(), field.getValue()));
        }
        int valuesAt = directoryAt + 2 + ENTRY_BYTES * fields.size() + 4;
        int valueBytes = values.values().stream().mapToInt(ByteBuffer::limit).sum();
        ByteBuffer file = ByteBuffer.allocate(valuesAt + valueBytes).order(order);
        file.putShort((short) (order == ByteOrder.LITTLE_ENDIAN ? 0x4949 : 0x4d4d));
        file.putShort((short) CLASSIC).putInt(directoryAt);
        segments.forEach(segment -> file.put(segment.duplicate()));
        file.putShort((short) fields.size());
        for (Map.Entry<TiffTag, ByteBuffer> entry : values.entrySet()) {
            Field field = Objects.requireNonNull(fields.get(entry.getKey()));
            ByteBuffer value = entry.getValue();
            file.putShort((short) entry.getKey().id).putShort((short) field.type());
            file.putInt((int) field.count()).putInt(value.limit() > 4 ? valuesAt : 0);
            file.put(value.limit() > 4 ? valuesAt : file.position() - 4, value, 0, value.limit());
            valuesAt += value.limit();
        }
        return file.array();
    }

    private ByteBuffer values(TiffTag tag, Field field) throws IOException {
        if (field.count() > tag.maxCount) {
            throw new IOException("its tag " + tag.id + " has " + field.count() + " values");
        }
        return slice(field.source(), field.offset(), (int) field.count() * TYPE_BYTES[field.type()]);
    }

    private static long unsigned(ByteBuffer source, long at, int width) throws EOFException {
        int index = checked(source, at, width);
        return switch (width) {
            case 1 -> source.get(index) & 0xff;
            case 2 -> source.getChar(index);
            case 4 -> Integer.toUnsignedLong(source.getInt(index));
            default -> source.getLong(index) & Long.MAX_VALUE;
        };
    }

    private static ByteBuffer slice(ByteBuffer source, long at, int length) throws EOFException {
        return source.slice(checked(source, at, length), length).order(source.order());
    }

    private static int checked(ByteBuffer source, long at, int length) throws EOFException {
        if (at > source.limit() - length) {
            throw new EOFException();
        }
        return (int) at;
    }
}
