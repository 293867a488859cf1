package io.millrace.engine.video;

import io.millrace.engine.task.Outcome;

/**
 * A task's answer for one frame of a clip.
 *
 * @param runShare the pixels that went through the model, over those of a full run. It is 1 unless {@link
 *     VideoOptions#withSkipUnchanged} is on, and 0 where the answer is that of the frame before.
 * @param outcome always with an answer; its times include decoding this frame and those skipped before it
 */
public record FrameOutcome<R>(long timestampMs, int width, int height, double runShare, Outcome<R> outcome) {
    public R answer() {
        return outcome.answerOrThrow();
    }
}
