/**
 * Finds a model by path, URL or hub name, and downloads its files into the cache. It knows nothing of what the files
 * hold.
 */
@NullMarked
package io.millrace.engine.internal.source;

import org.jspecify.annotations.NullMarked;
