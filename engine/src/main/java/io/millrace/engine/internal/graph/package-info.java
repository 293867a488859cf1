/**
 * The one graph type that every format is read into, with ONNX's operator meanings. Graphs and nodes are immutable; a
 * {@link io.millrace.engine.internal.graph.GraphBuilder} makes new ones.
 */
@NullMarked
package io.millrace.engine.internal.graph;

import org.jspecify.annotations.NullMarked;
