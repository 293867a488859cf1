package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.tensor.DataType;

/** Constants and conversions. */
final class TypeRules {
    private TypeRules() {}

    static void addTo(Rules rules) {
        rules.one("Const", TypeRules::constant);
        rules.one("Convert", op -> op.in(0, ComputeType.of(type(op, "destination_type"))));
        rules.one("ConvertLike", op -> op.in(0, op.type(1)));

        rules.one("Identity", op -> op.in(0));
    }

    private static String constant(NodeContext op) {
        DataType stored = type(op, "element_type");
        return op.graph()
                .constant(op.translation().weights().tensor(op.layer(), stored).cast(ComputeType.of(stored)));
    }

    private static DataType type(NodeContext op, String key) {
        DataType type = ElementTypes.stored(op.text(key, ""));
        if (type == DataType.UNDEFINED) {
            throw op.refuse(key);
        }
        return type;
    }
}
