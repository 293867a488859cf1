package io.millrace.engine.task.fields;

import java.lang.reflect.Array;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the wanted fields among Java's maps, collections and arrays. */
final class JavaFields {
    private JavaFields() {}

    static void read(Map<String, ?> record, FieldTree wanted, List<FieldValues> values) {
        walk(record, wanted, List.of(), values);
    }

    private static void walk(@Nullable Object value, FieldTree tree, List<FieldValues> around, List<FieldValues> all) {
        List<FieldValues> takers = tree.takers(around, all);
        if (takers.isEmpty() && tree.names().isEmpty()) {
            return;
        }
        if (value instanceof Map<?, ?> map && takers.isEmpty()) {
            for (String name : tree.names()) {
                if (map.containsKey(name)) {
                    walk(map.get(name), tree.child(name), takers, all);
                }
            }
        } else if (value != null
                && (value instanceof Collection || value.getClass().isArray())) {
            Object array = value instanceof Collection<?> items ? items.toArray() : value;
            takers.forEach(FieldValues::startArray);
            for (int i = 0; i < Array.getLength(array); i++) {
                walk(Array.get(array, i), tree.child(i), takers, all);
            }
            takers.forEach(FieldValues::endArray);
        } else {
            takers.forEach(taker -> taker.add(value));
        }
    }
}
