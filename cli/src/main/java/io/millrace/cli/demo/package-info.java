/**
 * The {@code demo} command. It runs the real job as a backfill, on a broker and a MiniCluster that last only for it.
 */
@NullMarked
package io.millrace.cli.demo;

import org.jspecify.annotations.NullMarked;
