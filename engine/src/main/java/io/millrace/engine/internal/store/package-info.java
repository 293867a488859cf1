/** Compiles a model from its source format into a checked graph, and writes and reads the engine file. */
@NullMarked
package io.millrace.engine.internal.store;

import org.jspecify.annotations.NullMarked;
