/**
 * Graph-to-graph passes, in one subpackage for each stage; {@link io.millrace.engine.internal.pass.Optimizer} holds
 * their order. A pass matches a pattern in the graph, never a model's name, and is tested against the untouched graph.
 */
@NullMarked
package io.millrace.engine.internal.pass;

import org.jspecify.annotations.NullMarked;
