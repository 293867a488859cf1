/**
 * What all model formats share: access to a model's files, and the way that a reader reports what it cannot take. Each
 * format has a package of its own below this one, and none knows another.
 */
@NullMarked
package io.millrace.engine.internal.format;

import org.jspecify.annotations.NullMarked;
