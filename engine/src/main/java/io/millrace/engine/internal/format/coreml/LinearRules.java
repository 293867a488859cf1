package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;

/** Products of matrices. */
final class LinearRules {
    private LinearRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("linear", LinearRules::linear);
        rules.add("matmul", c -> c.add("MatMul", factor(c, "x"), factor(c, "y")));
        rules.add("einsum", c -> c.node("Einsum", c.values("values"))
                .with("equation", c.texts("equation").get(0))
                .output());
        rules.add("scaled_dot_product_attention", LinearRules::attention);
    }

    private static String linear(NodeContext c) {
        if (c.rank() == 2) {
            return c.node("Gemm", c.x(), c.value("weight"), c.optional("bias"))
                    .with("transB", 1)
                    .output();
        }
        String product = c.add("MatMul", c.x(), transposed(c, "weight"));
        return c.has("bias") ? c.add("Add", product, c.value("bias")) : product;
    }

    private static String factor(NodeContext c, String key) {
        return c.flag("transpose_" + key) ? transposed(c, key) : c.value(key);
    }

    private static String attention(NodeContext c) {
        return c.attention(
                c.value("query"),
                transposed(c, "key"),
                c.value("value"),
                "",
                scores -> c.has("attn_mask")
                        ? c.masked(
                                scores,
                                c.value("attn_mask"),
                                c.spec("attn_mask").type())
                        : scores);
    }

    private static String transposed(NodeContext c, String key) {
        return c.transposeMatrices(c.value(key), c.shape(key).length);
    }
}
