package io.millrace.operators.internal;

import io.millrace.engine.internal.task.Leases;

/**
 * One version of a model, loaded.
 *
 * @param number its number in a folder of engine files, or 0 for a single model
 * @param instance what processes records with it, such as a predictor
 */
public record Version<S>(long number, String modelId, S instance, Leases leases) {}
