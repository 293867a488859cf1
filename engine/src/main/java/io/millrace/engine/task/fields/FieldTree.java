package io.millrace.engine.task.fields;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The wanted fields of a record, as a tree of their paths. Each field has a number: its place among a record's values. */
final class FieldTree {
    static final FieldTree NONE = new FieldTree();

    private final Map<String, FieldTree> children = new LinkedHashMap<>();
    private final List<Integer> ending = new ArrayList<>();

    private FieldTree() {}

    static FieldTree of(List<FieldPath> fields) {
        FieldTree root = new FieldTree();
        for (int i = 0; i < fields.size(); i++) {
            FieldTree tree = root;
            for (String step : fields.get(i).steps()) {
                tree = tree.children.computeIfAbsent(step, name -> new FieldTree());
            }
            tree.ending.add(i);
        }
        return root;
    }

    Set<String> names() {
        return children.keySet();
    }

    FieldTree child(String name) {
        return children.getOrDefault(name, NONE);
    }

    FieldTree child(int index) {
        return children.isEmpty() ? NONE : child(Integer.toString(index));
    }

    /** The fields that take the value here: those of the arrays around it, and those whose paths end here. */
    List<FieldValues> takers(List<FieldValues> around, List<FieldValues> all) {
        if (ending.isEmpty()) {
            return around;
        } else if (around.isEmpty() && ending.size() == 1) {
            return List.of(all.get(ending.get(0)));
        }
        return Stream.concat(around.stream(), ending.stream().map(all::get)).toList();
    }
}
