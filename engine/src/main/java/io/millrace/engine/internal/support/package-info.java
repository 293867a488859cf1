/**
 * Small general-purpose classes: hashes, atomic and temporary files, progress, seeded test inputs and spelling
 * suggestions. They depend on no other internal package.
 */
@NullMarked
package io.millrace.engine.internal.support;

import org.jspecify.annotations.NullMarked;
