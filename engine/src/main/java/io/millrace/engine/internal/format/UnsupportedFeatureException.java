package io.millrace.engine.internal.format;

/** Ends a rule that cannot take its node, though the node is valid. */
public final class UnsupportedFeatureException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The feature is what follows the operator's name and "with" in the message to the user. */
    public UnsupportedFeatureException(String feature) {
        super(feature);
    }
}
