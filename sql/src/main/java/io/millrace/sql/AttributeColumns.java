package io.millrace.sql;

import io.millrace.engine.task.Task;
import io.millrace.engine.task.each.Attributed;
import io.millrace.engine.task.each.EachTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The SQL view of {@code each}: as in the JSON, every object gains a row {@code attributes}, with a field for each
 * entry. In both methods the last name belongs to the outermost task.
 */
final class AttributeColumns {
    private static final String ATTRIBUTES = "attributes";
    private static final Set<String> OBJECTS = Set.of("detections", "faces");
    private static final Set<String> PICTURE_SIZE = Set.of("width", "height");

    private AttributeColumns() {}

    /** The fields of a task's answer. */
    static RowType typeOf(Task<?> task, List<String> entries) {
        List<RowType.RowField> attributes = new ArrayList<>();
        Task<?> inner = task;
        while (inner instanceof EachTask<?, ?> each) {
            RowType answer = new RowType(Columns.fieldsOf(each.second().answerType()).getFields().stream()
                    .filter(field -> !PICTURE_SIZE.contains(field.getName()))
                    .toList());
            attributes.add(0, new RowType.RowField(entries.get(entries.size() - 1 - attributes.size()), answer));
            inner = each.first();
        }
        return new RowType(Columns.fieldsOf(inner.answerType()).getFields().stream()
                .map(field -> attributes.isEmpty() || !OBJECTS.contains(field.getName())
                        ? field
                        : extended(field, attributes))
                .toList());
    }

    /** An answer in the shape of {@link #typeOf}, with maps in place of the records that gain a field. */
    static @Nullable Object valueOf(@Nullable Object answer, List<String> entries) {
        if (!(answer instanceof Attributed<?, ?> outermost)) {
            return answer;
        }
        List<Map<String, Object>> attributes = new ArrayList<>();
        outermost.boxes().forEach(box -> attributes.add(new HashMap<>()));
        Object inner = answer;
        for (int entry = entries.size() - 1; inner instanceof Attributed<?, ?> each; entry--) {
            String name = entries.get(entry);
            each.attributes()
                    .forEach(attribute -> attributes.get(attribute.index()).put(name, attribute.answer()));
            inner = each.objects();
        }
        Map<String, Object> fields = Columns.valuesOf(inner);
        for (String name : OBJECTS) {
            if (fields.get(name) instanceof List<?> objects) {
                List<Map<String, Object>> extended = new ArrayList<>();
                for (Object object : objects) {
                    Map<String, Object> values = Columns.valuesOf(object);
                    values.put(ATTRIBUTES, attributes.get(extended.size()));
                    extended.add(values);
                }
                fields.put(name, extended);
            }
        }
        return fields;
    }

    private static RowType.RowField extended(RowType.RowField objects, List<RowType.RowField> attributes) {
        List<RowType.RowField> fields =
                new ArrayList<>(((RowType) ((ArrayType) objects.getType()).getElementType()).getFields());
        fields.add(new RowType.RowField(ATTRIBUTES, new RowType(attributes)));
        return new RowType.RowField(objects.getName(), new ArrayType(new RowType(fields)));
    }
}
