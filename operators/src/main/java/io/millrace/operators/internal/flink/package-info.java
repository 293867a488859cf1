/**
 * Everything in this module that uses Flink's non-public API, and so may break when Flink is upgraded: the base
 * operators, the idle clock, and access to the runtime. It depends on no other internal package.
 */
@NullMarked
package io.millrace.operators.internal.flink;

import org.jspecify.annotations.NullMarked;
