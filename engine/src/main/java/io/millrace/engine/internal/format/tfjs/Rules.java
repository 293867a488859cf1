package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Comparator;

/** The rules for TensorFlow's operators. */
final class Rules {
    static final RuleTable<NodeContext, Operand> ALL = new RuleTable<>(Comparator.naturalOrder());

    static {
        ControlFlowRules.addTo(ALL);
        ConvolutionRules.addTo(ALL);
        ElementwiseRules.addTo(ALL);
        FourierRules.addTo(ALL);
        ImageRules.addTo(ALL);
        IndexingRules.addTo(ALL);
        LayerRules.addTo(ALL);
        NonMaxSuppressionRules.addTo(ALL);
        ReductionRules.addTo(ALL);
        ShapeRules.addTo(ALL);
        TensorListRules.addTo(ALL);
    }

    private Rules() {}
}
