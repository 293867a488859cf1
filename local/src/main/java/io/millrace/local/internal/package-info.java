/**
 * The filter that keeps a MiniCluster's REST API read-only, and a Flink cluster of separate processes, for the tests that
 * submit jars as users do. It may change in any release.
 */
@NullMarked
package io.millrace.local.internal;

import org.jspecify.annotations.NullMarked;
