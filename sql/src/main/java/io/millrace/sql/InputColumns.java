package io.millrace.sql;

import io.millrace.engine.task.fields.FieldPath;
import io.millrace.engine.task.fields.InputFields;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The columns of a model's {@code INPUT}, as the fields of a record. */
final class InputColumns {
    private InputColumns() {}

    /** Refuses columns that no row's values could make fit the model. */
    static void check(RowType columns, List<InputFields> inputs) {
        for (InputFields fields : inputs) {
            TensorSpec input = fields.input();
            int maxRank = 0;
            for (FieldPath field : fields.fields()) {
                LogicalType column = find(columns, field, input);
                LogicalType element = column;
                int rank = 0;
                for (; element instanceof ArrayType array; rank++) {
                    element = array.getElementType();
                }
                if (!fills(element, input.type()) || (fields.fields().size() == 1 && !fields.takesRank(rank))) {
                    throw new ValidationException("the column `" + field.text() + "` is " + column.asSummaryString()
                            + ", but the model takes " + input);
                }
                maxRank = Math.max(maxRank, rank);
            }
            if (maxRank == 0
                    && fields.fields().size() > 1
                    && !fields.takesRow(fields.fields().size())) {
                throw new ValidationException(
                        "tensor.inputs names " + fields.fields().size() + " columns, but the model takes " + input);
            }
        }
    }

    /**
     * A value in Flink's internal form as Java's numbers, strings, lists and maps.
     *
     * @param given the table's type, which says how the value is stored
     * @param declared the model's type, which names a row's fields by position
     */
    static @Nullable Object plain(@Nullable Object value, LogicalType given, LogicalType declared) {
        if (value instanceof RowData row && declared instanceof RowType named) {
            return fields(row, given.getChildren(), named);
        } else if (value instanceof ArrayData array && declared instanceof ArrayType) {
            return items(array, given, declared, 0);
        } else if (value instanceof MapData map && declared instanceof MapType) {
            List<@Nullable Object> keys = items(map.keyArray(), given, declared, 0);
            List<@Nullable Object> values = items(map.valueArray(), given, declared, 1);
            Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                entries.put(keys.get(i), values.get(i));
            }
            return entries;
        } else if (value instanceof DecimalData decimal) {
            return decimal.toBigDecimal();
        }
        return value instanceof StringData text ? text.toString() : value;
    }

    /** A row's values under the names that the model gives them. */
    static Map<String, ?> fields(RowData row, List<LogicalType> given, RowType declared) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (int i = 0; i < given.size(); i++) {
            // A column that is NOT NULL would get a getter that does not look.
            Object value = row.isNullAt(i)
                    ? null
                    : RowData.createFieldGetter(given.get(i), i).getFieldOrNull(row);
            fields.put(declared.getFields().get(i).getName(), plain(value, given.get(i), declared.getTypeAt(i)));
        }
        return fields;
    }

    private static List<@Nullable Object> items(ArrayData array, LogicalType given, LogicalType declared, int child) {
        LogicalType stored = given.getChildren().get(child);
        LogicalType named = declared.getChildren().get(child);
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(stored);
        List<@Nullable Object> items = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            items.add(array.isNullAt(i) ? null : plain(getter.getElementOrNull(array, i), stored, named));
        }
        return items;
    }

    private static LogicalType find(RowType columns, FieldPath field, TensorSpec input) {
        LogicalType type = columns;
        for (String step : field.steps()) {
            if (type instanceof RowType row && row.getFieldNames().contains(step)) {
                type = row.getTypeAt(row.getFieldIndex(step));
            } else if (type instanceof ArrayType array && step.matches("[0-9]+")) {
                type = array.getElementType();
            } else if (type instanceof MapType map && map.getKeyType().is(LogicalTypeFamily.CHARACTER_STRING)) {
                type = map.getValueType();
            } else {
                throw new ValidationException("INPUT has no column `" + field.text() + "` for the model's input "
                        + input + "; add it, or name other columns in 'tensor.inputs." + input.name() + "'");
            }
        }
        return type;
    }

    private static boolean fills(LogicalType element, DataType type) {
        if (type == DataType.STRING) {
            return element.is(LogicalTypeFamily.CHARACTER_STRING);
        }
        return element.is(LogicalTypeRoot.BOOLEAN)
                || element.is(type.isFloating() ? LogicalTypeFamily.NUMERIC : LogicalTypeFamily.INTEGER_NUMERIC)
                || (element instanceof DecimalType decimal && decimal.getScale() == 0);
    }
}
