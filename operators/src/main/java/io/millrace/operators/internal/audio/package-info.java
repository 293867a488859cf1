/**
 * The keyed audio operator. {@link io.millrace.operators.internal.audio.AudioKeyState} is one key's state, with the
 * sequencing rules. {@link io.millrace.operators.internal.audio.ChunkDispatcher} applies them and decodes, and can be
 * tested without Flink.
 */
@NullMarked
package io.millrace.operators.internal.audio;

import org.jspecify.annotations.NullMarked;
