package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Comparator;

/** The rules for Core ML's MIL operators. */
final class Rules {
    static final RuleTable<NodeContext, String> ALL = new RuleTable<>(Comparator.naturalOrder());

    static {
        ActivationRules.addTo(ALL);
        ArithmeticRules.addTo(ALL);
        BlockRules.addTo(ALL);
        ControlFlowRules.addTo(ALL);
        ConvolutionRules.addTo(ALL);
        IndexingRules.addTo(ALL);
        LinearRules.addTo(ALL);
        NormalizationRules.addTo(ALL);
        RecurrentRules.addTo(ALL);
        ReductionRules.addTo(ALL);
        ResizeRules.addTo(ALL);
        ShapeRules.addTo(ALL);
        WeightRules.addTo(ALL);
    }

    private Rules() {}
}
