package io.millrace.engine.internal.format;

/** What an import rule gets in every format: one node of the source model, which the rule converts or refuses. */
public interface RuleContext {
    /**
     * Refuses the node if it has a feature that the rule cannot convert.
     *
     * @throws UnsupportedFeatureException which the importer notes before it goes on with the next node
     */
    default void refuseIf(boolean present, String feature) {
        if (present) {
            throw new UnsupportedFeatureException(feature);
        }
    }
}
