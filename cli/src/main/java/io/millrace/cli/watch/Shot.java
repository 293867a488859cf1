package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.tail.InputAddress;
import io.millrace.cli.tail.InputPictures;
import org.jspecify.annotations.Nullable;

/**
 * Something to show of a camera.
 *
 * @param result that of one frame of the input; null to show all of the input's frames as they are
 */
record Shot(InputAddress input, @Nullable JsonNode result) {
    long timestampMs() {
        return result == null ? input.timestampMs() : InputPictures.timeOf(result);
    }
}
