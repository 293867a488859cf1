/**
 * The settings framework: a key's definition, value types, the YAML reader and {@code key=value} pairs. It knows no
 * particular key.
 */
@NullMarked
package io.millrace.tasks.internal.settings;

import org.jspecify.annotations.NullMarked;
