package io.millrace.engine.internal.format;

import io.millrace.engine.internal.graph.UnsupportedFeatures;

/**
 * Thrown by a rule whose node is valid, but has a feature that the rule cannot convert. The importer notes it and goes
 * on, so that one message lists all that a model lacks.
 */
public final class UnsupportedFeatureException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The feature completes "OPERATOR with ...", as {@code mode 'area'} does. */
    public UnsupportedFeatureException(String feature) {
        super(feature);
    }

    public void addTo(UnsupportedFeatures unsupported, String operator, String nodeName) {
        unsupported.add(operator + " with " + getMessage(), nodeName);
    }
}
