/**
 * The engine's inner workings. Nothing here or below is for users, and all of it may change in any release.
 */
@NullMarked
package io.millrace.engine.internal;

import org.jspecify.annotations.NullMarked;
