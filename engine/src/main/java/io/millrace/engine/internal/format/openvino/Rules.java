package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;

/** The rules for OpenVINO's layer types. As in OpenVINO itself, the case of a type's name does not matter. */
final class Rules {
    static final RuleTable<NodeContext, String> ALL = new RuleTable<>(String.CASE_INSENSITIVE_ORDER);

    static {
        ActivationRules.addTo(ALL);
        ArithmeticRules.addTo(ALL);
        BlockRules.addTo(ALL);
        ControlFlowRules.addTo(ALL);
        ConvolutionRules.addTo(ALL);
        DetectionOutputRule.addTo(ALL);
        DetectionRules.addTo(ALL);
        FakeQuantizeRule.addTo(ALL);
        FourierRules.addTo(ALL);
        IndexingRules.addTo(ALL);
        NormalizationRules.addTo(ALL);
        PoolingRules.addTo(ALL);
        PriorBoxRules.addTo(ALL);
        RecurrentRules.addTo(ALL);
        ReductionRules.addTo(ALL);
        ResizeRules.addTo(ALL);
        ShapeRules.addTo(ALL);
        TypeRules.addTo(ALL);
    }

    private Rules() {}
}
