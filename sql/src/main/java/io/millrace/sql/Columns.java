package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.operators.Prediction;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.utils.EncodingUtils;
import org.jspecify.annotations.Nullable;

/**
 * The SQL view of a task's predictions: the fields of its answer, then {@code model_id} and {@code error}. A record is
 * a row and a list an array. An {@code OUTPUT} may name any of a row's fields, in any order, so it goes on working when
 * an answer gains a field.
 */
final class Columns {
    private static final String MODEL = "model_id";
    private static final String ERROR = "error";

    private Columns() {}

    /** Every column that a task offers. */
    static RowType offered(RowType answer) {
        List<RowType.RowField> fields = new ArrayList<>(answer.getFields());
        fields.add(new RowType.RowField(MODEL, VarCharType.STRING_TYPE));
        fields.add(new RowType.RowField(ERROR, typeOf(Failure.class)));
        return new RowType(fields);
    }

    static RowType fieldsOf(Class<?> record) {
        return (RowType) typeOf(record);
    }

    /** A record's values by column name, in a map that can be changed. */
    static Map<String, Object> valuesOf(Object record) {
        Map<String, Object> values = new HashMap<>();
        ACCESSORS
                .get(record.getClass())
                .keySet()
                .forEach(name -> values.put(name, requireNonNull(field(record, name))));
        return values;
    }

    /** Whether the declared columns are among the offered ones. Without {@code error}, failures would go unseen. */
    static boolean fit(RowType declared, RowType offered) {
        return declared.getFieldNames().contains(ERROR) && isPart(declared, offered);
    }

    static GenericRowData row(Prediction<?, ?> prediction, List<String> entries, RowType declared) {
        Object answer = AttributeColumns.valueOf(prediction.answer(), entries);
        return row(declared, name -> switch (name) {
            case MODEL -> prediction.model();
            case ERROR -> prediction.failure();
            default -> field(answer, name);
        });
    }

    /** Whether a column is one of those that every task has. */
    static boolean isCommon(String name) {
        return name.equals(MODEL) || name.equals(ERROR);
    }

    /** The value of such a column. */
    static @Nullable Object common(Prediction<?, ?> prediction, RowType.RowField column) {
        return value(column.getName().equals(MODEL) ? prediction.model() : prediction.failure(), column.getType());
    }

    /** The message for an {@code OUTPUT} that does not fit. */
    static String describe(RowType offered) {
        return offered.getFields().stream()
                .map(field -> EncodingUtils.escapeIdentifier(field.getName()) + " "
                        + field.getType().asSummaryString())
                .collect(Collectors.joining(
                        ", ",
                        "the model's output must be this, of which any field but `error` may be left out:\nOUTPUT (",
                        ")"));
    }

    private static boolean isPart(LogicalType declared, LogicalType offered) {
        if (declared instanceof RowType row && offered instanceof RowType whole) {
            return row.getFields().stream()
                    .allMatch(field -> field.getType().isNullable()
                            && whole.getFieldNames().contains(field.getName())
                            && isPart(field.getType(), whole.getTypeAt(whole.getFieldIndex(field.getName()))));
        } else if (declared instanceof ArrayType array && offered instanceof ArrayType whole) {
            return isPart(array.getElementType(), whole.getElementType());
        }
        return declared.copy(true).equals(offered);
    }

    private static LogicalType typeOf(Type type) {
        if (type instanceof ParameterizedType list) {
            return new ArrayType(typeOf(list.getActualTypeArguments()[0]));
        } else if (type instanceof Class<?> record && record.isRecord()) {
            return new RowType(Arrays.stream(record.getRecordComponents())
                    .map(field -> new RowType.RowField(columnName(field), typeOf(field.getGenericType())))
                    .toList());
        } else if (type == int.class) {
            return new IntType();
        } else if (type == double.class || type == Double.class) {
            return new DoubleType();
        } else if (type == boolean.class) {
            return new BooleanType();
        } else if (type == String.class || type == FailureKind.class) {
            return VarCharType.STRING_TYPE;
        }
        throw new IllegalArgumentException("SQL has no type for " + type);
    }

    private static GenericRowData row(RowType type, Function<String, @Nullable Object> fields) {
        return GenericRowData.of(type.getFields().stream()
                .map(field -> value(fields.apply(field.getName()), field.getType()))
                .toArray());
    }

    private static @Nullable Object value(@Nullable Object value, LogicalType type) {
        if (value == null) {
            return null;
        } else if (type instanceof RowType row) {
            return row(row, name -> field(value, name));
        } else if (type instanceof ArrayType array) {
            Class<?> elementClass = LogicalTypeUtils.toInternalConversionClass(array.getElementType());
            Object[] elements = ((List<?>) value)
                    .stream()
                            .map(element -> value(element, array.getElementType()))
                            .toArray(length -> (Object[]) Array.newInstance(elementClass, length));
            return new GenericArrayData(elements);
        } else if (type instanceof VarCharType) {
            return StringData.fromString(value instanceof FailureKind kind ? kind.label() : value.toString());
        }
        return value;
    }

    private static @Nullable Object field(@Nullable Object record, String name) {
        if (record instanceof Map<?, ?> values) {
            return values.get(name);
        }
        try {
            return record == null
                    ? null
                    : requireNonNull(ACCESSORS.get(record.getClass()).get(name)).invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot read the field " + name, e);
        }
    }

    private static final ClassValue<Map<String, Method>> ACCESSORS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> record) {
            return Arrays.stream(record.getRecordComponents())
                    .collect(Collectors.toMap(Columns::columnName, RecordComponent::getAccessor));
        }
    };

    /** Such as {@code class_id} for {@code classId}. */
    private static String columnName(RecordComponent field) {
        return field.getName().replaceAll("(\\p{Upper})", "_$1").toLowerCase(Locale.ROOT);
    }
}
