package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;

/** Constants and conversions. */
final class TypeRules {
    private TypeRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("Const", TypeRules::constant);
        rules.add("Convert", c -> c.input(0, ComputeType.of(type(c, "destination_type"))));
        rules.add("ConvertLike", c -> c.input(0, c.type(1)));

        rules.add("Identity", c -> c.input(0));
    }

    private static String constant(NodeContext c) {
        DataType stored = type(c, "element_type");
        return c.graph()
                .constant(c.importer().weights().tensor(c.layer(), stored).cast(ComputeType.of(stored)));
    }

    private static DataType type(NodeContext c, String key) {
        DataType type = ElementTypes.stored(c.text(key, ""));
        if (type == DataType.UNDEFINED) {
            throw c.refuse(key);
        }
        return type;
    }
}
