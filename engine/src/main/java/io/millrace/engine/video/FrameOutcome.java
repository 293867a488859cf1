package io.millrace.engine.video;

import io.millrace.engine.task.Outcome;

/**
 * A task's answer for one frame of a clip.
 *
 * @param outcome always with an answer; its times include decoding this frame and those skipped before it
 */
public record FrameOutcome<R>(long timestampMs, int width, int height, Outcome<R> outcome) {
    public R answer() {
        return outcome.answerOrThrow();
    }
}
