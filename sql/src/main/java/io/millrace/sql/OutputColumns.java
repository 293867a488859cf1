package io.millrace.sql;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.onnx.ContainerOutputs;
import io.millrace.engine.task.fields.Output;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.operators.Prediction;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;

/**
 * A model's outputs as columns: an array for each axis but the batch, and a map where the model gives one. A column may
 * have a wider type than its output, and may leave out axes of length 1.
 */
final class OutputColumns {
    private static final LogicalType UINT64 = new DecimalType(20, 0);

    private OutputColumns() {}

    /** Refuses an {@code OUTPUT} that the model cannot fill, and shows one that it can. */
    static void check(RowType declared, Model model) {
        Map<String, List<LogicalType>> choices = new LinkedHashMap<>();
        model.outputs().stream()
                .filter(output -> !Columns.isCommon(output.name()))
                .forEach(output -> choices.put(
                        output.name(),
                        types(
                                output,
                                !ContainerOutputs.keys(model.metadata(), output.name())
                                        .isEmpty())));
        List<RowType.RowField> usual = new ArrayList<>();
        List<RowType.RowField> chosen = new ArrayList<>();
        choices.forEach((name, types) -> {
            int index = declared.getFieldIndex(name);
            usual.add(new RowType.RowField(name, types.get(0)));
            if (index >= 0 && types.stream().anyMatch(type -> isSame(declared.getTypeAt(index), type))) {
                chosen.add(new RowType.RowField(name, declared.getTypeAt(index)));
            }
        });
        if (!Columns.fit(declared, Columns.offered(new RowType(chosen)))) {
            throw new ValidationException(Columns.describe(Columns.offered(new RowType(usual))));
        }
    }

    /** The row of a prediction, or a {@link RecordException} if an output's shape or type does not fit its column. */
    static GenericRowData row(Prediction<?, Outputs> prediction, RowType declared) {
        Outputs outputs = prediction.answer();
        GenericRowData row = new GenericRowData(declared.getFieldCount());
        for (int i = 0; i < row.getArity(); i++) {
            RowType.RowField column = declared.getFields().get(i);
            if (Columns.isCommon(column.getName())) {
                row.setField(i, Columns.common(prediction, column));
            } else if (outputs != null) {
                Output output = outputs.get(column.getName());
                row.setField(i, convert(output.value(), column.getType(), output));
            }
        }
        return row;
    }

    /** The types that an output's column may have, with the usual one first. */
    private static List<LogicalType> types(TensorSpec output, boolean map) {
        long[] shape = output.shape();
        int rank = shape.length;
        List<Integer> depths = new ArrayList<>();
        if (output.rank() < 0) {
            depths.addAll(List.of(1, 0, 2, 3, 4));
        }
        for (int dropped = 1; dropped <= rank && (shape[dropped - 1] == 1 || shape[dropped - 1] < 0); dropped++) {
            depths.add(rank - dropped);
        }
        depths.add(rank);
        List<LogicalType> types = new ArrayList<>();
        for (int depth : depths) {
            for (LogicalType element : elementTypes(output.type())) {
                LogicalType type = element;
                for (int level = 0; level < depth; level++) {
                    type = map && level == 0 ? new MapType(VarCharType.STRING_TYPE, type) : new ArrayType(type);
                }
                if (!map || depth > 0) {
                    types.add(type);
                }
            }
        }
        return types;
    }

    private static List<LogicalType> elementTypes(DataType type) {
        return switch (type) {
            case STRING -> List.of(VarCharType.STRING_TYPE);
            case BOOL -> List.of(new BooleanType());
            case FLOAT64 -> List.of(new DoubleType());
            case FLOAT32, FLOAT16, BFLOAT16 -> List.of(new FloatType(), new DoubleType());
            case INT64, UINT32 -> List.of(new BigIntType());
            case UINT64 -> List.of(UINT64);
            default -> List.of(new IntType(), new BigIntType());
        };
    }

    /** Whether two types are equal but for {@code NOT NULL}. */
    private static boolean isSame(LogicalType declared, LogicalType offered) {
        return declared.asSerializableString().replace(" NOT NULL", "").equals(offered.asSerializableString());
    }

    private static Object convert(Object value, LogicalType type, Output output) {
        if (value instanceof List<?> items && depthOf(value) > depth(type) && items.size() == 1) {
            return convert(items.get(0), type, output);
        } else if (type instanceof ArrayType array) {
            // The column may keep a batch axis that the answer has dropped.
            List<?> items = value instanceof List<?> list && (list.isEmpty() || depthOf(value) >= depth(type))
                    ? list
                    : List.of(value);
            Class<?> elementClass = LogicalTypeUtils.toInternalConversionClass(array.getElementType());
            Object[] elements = items.stream()
                    .map(item -> convert(item, array.getElementType(), output))
                    .toArray(length -> (Object[]) Array.newInstance(elementClass, length));
            return new GenericArrayData(elements);
        } else if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
            Map<Object, Object> converted = new LinkedHashMap<>();
            entries.forEach((key, entry) ->
                    converted.put(StringData.fromString(key.toString()), convert(entry, map.getValueType(), output)));
            return new GenericMapData(converted);
        } else if (type instanceof VarCharType && value instanceof String text) {
            return StringData.fromString(text);
        } else if (type instanceof BooleanType && value instanceof Boolean) {
            return value;
        } else if (type instanceof DecimalType && value instanceof BigInteger whole) {
            return DecimalData.fromBigDecimal(new BigDecimal(whole), 20, 0);
        } else if (type instanceof DoubleType && (value instanceof Float || value instanceof Double)) {
            return ((Number) value).doubleValue();
        } else if ((type instanceof FloatType && value instanceof Float)
                || (type instanceof BigIntType && value instanceof Long)) {
            return value;
        } else if (type instanceof IntType && value instanceof Long whole && whole == whole.intValue()) {
            return whole.intValue();
        }
        throw new RecordException(
                FailureKind.BAD_SHAPE,
                "the output '" + output.name() + "' is " + output.tensor() + ", which does not fit its column");
    }

    private static int depthOf(Object value) {
        if (value instanceof List<?> items) {
            return items.isEmpty() ? 1 : 1 + depthOf(items.get(0));
        }
        return value instanceof Map ? 1 : 0;
    }

    private static int depth(LogicalType type) {
        return type instanceof ArrayType array ? 1 + depth(array.getElementType()) : type instanceof MapType ? 1 : 0;
    }
}
