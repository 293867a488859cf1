package io.millrace.tasks.internal.track;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.tasks.internal.ResultJson;
import java.io.UncheckedIOException;

/**
 * Any picture task's answer, in the form that crosses the shuffle. Unaligned checkpoints hold it, so neither its name
 * nor its components may change.
 *
 * @param json the task's own fields of the result
 * @param minScore the score that starts a track, for the model that gave this answer
 */
public record JsonAnswer(String json, double minScore) {
    /** The whole result: where the picture came from, the model's id, and the answer. */
    public ObjectNode result(ObjectNode source, String model) {
        ObjectNode result = ResultJson.object();
        result.set("source", source);
        return writeTo(result.put("model", model));
    }

    /** Adds the task's own fields to a result. */
    public ObjectNode writeTo(ObjectNode result) {
        try {
            return result.setAll((ObjectNode) ResultJson.parse(json));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
