package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;

/**
 * The tensor at a layer's output port.
 *
 * @param spec its name in the graph, its compute type and its shape. IR files write an unknown rank like a scalar
 * @param declared the port as the file declares it
 */
record Value(TensorSpec spec, TensorSpec declared, Kind kind) {
    /** What is known of a value at import. A layer's outputs get the least informative kind among its inputs. */
    enum Kind {
        /** It depends on no input's contents. */
        CONSTANT,
        /** It has the declared shape. */
        SHAPED,
        /** Its declared dimensions are only upper bounds, or became stale when an input's shape was edited. */
        UNSHAPED
    }

    static Value of(String name, TensorSpec declared, Kind kind) {
        long[] shape = declared.shape();
        if (kind == Kind.UNSHAPED) {
            Arrays.fill(shape, -1);
        }
        return new Value(TensorSpec.of(name, ComputeType.of(declared.type()), shape), declared, kind);
    }

    String name() {
        return spec.name();
    }

    /** Whether the shape is static, and of a known rank. */
    boolean isFixed() {
        return spec.isFixed() && spec.rank() > 0;
    }
}
