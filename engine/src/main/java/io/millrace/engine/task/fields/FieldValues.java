package io.millrace.engine.task.fields;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes one field's value, an element at a time, and checks it against the type of the input that it is for. */
final class FieldValues {
    private static final int MAX_RANK = 32;
    private static final int STRING_OVERHEAD_BYTES = 48;
    private static final long[] SCALAR = {};
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** What is left of a record's limit, which all its fields share. */
    static final class Budget {
        private final long maxBytes;
        private long usedBytes;

        Budget(long maxBytes) {
            this.maxBytes = maxBytes;
        }
    }

    private final String field;
    private final DataType type;
    private final boolean nullAsNan;
    private final Budget budget;
    private final TensorBuilder elements;

    /** Each axis's length, or -1 until its first array has ended. */
    private long[] shape = SCALAR;

    /** The items so far of each array that is open. */
    private long[] counts = SCALAR;

    private int depth;
    private boolean present;

    FieldValues(String field, DataType type, boolean nullAsNan, Budget budget) {
        this.field = field;
        this.type = type;
        this.nullAsNan = nullAsNan;
        this.budget = budget;
        this.elements = new TensorBuilder(type);
    }

    void startArray() {
        countItem();
        if (depth == shape.length) {
            if (elements.count() > 0) {
                throw ragged();
            } else if (depth == MAX_RANK) {
                throw refusal(FailureKind.TOO_LARGE, "has more than " + MAX_RANK + " axes");
            }
            shape = Arrays.copyOf(shape, depth + 1);
            counts = Arrays.copyOf(counts, depth + 1);
            shape[depth] = -1;
        }
        counts[depth++] = 0;
    }

    void endArray() {
        depth--;
        if (shape[depth] >= 0 && shape[depth] != counts[depth]) {
            throw ragged();
        }
        shape[depth] = counts[depth];
    }

    /** Takes a number, a boolean, text or null. */
    void add(@Nullable Object value) {
        countItem();
        if (depth != shape.length) {
            throw ragged();
        }
        spend(type.bits() / Byte.SIZE);
        if (value == null) {
            if (!nullAsNan || !type.isFloating()) {
                throw refusal(
                        FailureKind.BAD_SHAPE,
                        "holds null" + (type.isFloating() ? "; with tensor.null-as-nan it would be NaN" : ""));
            }
            elements.addDouble(Double.NaN);
        } else if (value instanceof CharSequence || value instanceof Enum || value instanceof Character) {
            addText(value.toString());
        } else if (value instanceof Boolean flag && type != DataType.STRING) {
            elements.addLong(flag ? 1 : 0);
        } else if (value instanceof Number number && type.isFloating()) {
            addReal(number);
        } else if (value instanceof Number number && type != DataType.STRING) {
            addWhole(number);
        } else {
            throw mismatch(value instanceof Number ? "a number" : value instanceof Boolean ? "a boolean" : "an object");
        }
    }

    /** Whether a fraction must be given as a {@link BigDecimal}, since a double could round it to a whole number. */
    boolean needsExactNumbers() {
        return !type.isFloating();
    }

    RecordException mismatch(String found) {
        return refusal(FailureKind.BAD_SHAPE, "holds " + found + ", but the model takes " + type);
    }

    /** The elements, or a {@link RecordException} if the record had no such field. */
    TensorBuilder elements() {
        if (!present) {
            throw refusal(FailureKind.BAD_SHAPE, "is missing");
        }
        return elements;
    }

    long[] shape() {
        return shape;
    }

    private void addText(String text) {
        if (type == DataType.STRING) {
            spend(STRING_OVERHEAD_BYTES + (long) text.length());
            elements.addString(text);
        } else if (type.isFloating() && NOT_FINITE.contains(text)) {
            elements.addDouble(Double.parseDouble(text));
        } else {
            throw mismatch("text");
        }
    }

    private void addReal(Number number) {
        double value = number.doubleValue();
        boolean overflows =
                switch (type) {
                    case FLOAT64 -> Double.isInfinite(value);
                    case FLOAT16 -> Math.abs(value) >= 65_520;
                    default -> Float.isInfinite((float) value);
                };
        boolean meantInfinite = Double.isInfinite(value) && (number instanceof Double || number instanceof Float);
        if (overflows && !meantInfinite) {
            throw outOfRange();
        }
        elements.addDouble(value);
    }

    private void addWhole(Number number) {
        BigInteger whole = number instanceof Long || number instanceof Integer
                ? BigInteger.valueOf(number.longValue())
                : whole(number);
        boolean signed =
                type == DataType.INT8 || type == DataType.INT16 || type == DataType.INT32 || type == DataType.INT64;
        int bits = type == DataType.BOOL ? 1 : type.bits() - (signed ? 1 : 0);
        if (whole.bitLength() > bits || (!signed && whole.signum() < 0)) {
            throw outOfRange();
        }
        elements.addLong(whole.longValue());
    }

    private BigInteger whole(Number number) {
        // The magnitude comes first, since an exponent can ask for a billion digits.
        if (!(Math.abs(number.doubleValue()) <= 0x1p64)) {
            throw outOfRange();
        }
        BigDecimal exact = number instanceof Double || number instanceof Float
                ? new BigDecimal(number.doubleValue())
                : new BigDecimal(number.toString()).stripTrailingZeros();
        if (exact.scale() > 0) {
            throw mismatch("a fraction");
        }
        return exact.toBigInteger();
    }

    private void countItem() {
        if (depth > 0) {
            counts[depth - 1]++;
        } else if (present) {
            throw refusal(FailureKind.CORRUPT, "appears twice");
        }
        present = true;
    }

    private void spend(long bytes) {
        budget.usedBytes += bytes;
        if (budget.usedBytes > budget.maxBytes) {
            throw refusal(FailureKind.TOO_LARGE, "takes the inputs past the limit of " + budget.maxBytes + " bytes");
        }
    }

    private RecordException outOfRange() {
        return refusal(FailureKind.BAD_SHAPE, "holds a number outside the range of " + type);
    }

    private RecordException ragged() {
        return refusal(FailureKind.BAD_SHAPE, "is a ragged array: its items differ in length or depth");
    }

    private RecordException refusal(FailureKind kind, String words) {
        return new RecordException(kind, "the field '" + field + "' " + words);
    }
}
