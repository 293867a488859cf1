/**
 * Passes that change a graph's inputs and outputs: extracting a subgraph, and making a fixed batch size or picture size
 * dynamic.
 */
@NullMarked
package io.millrace.engine.internal.pass.shape;

import org.jspecify.annotations.NullMarked;
