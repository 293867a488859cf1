package io.millrace.jobs.internal.format;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensors;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes an answer in a user's own job, where only its class says which task gave it. */
public final class AnswerEncoder {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<Class<?>, PictureTaskType<?>> BY_ANSWER = TaskTypes.PICTURES.stream()
            .collect(Collectors.toMap(AnswerEncoder::answerClassOf, type -> type, (first, second) -> first));

    private AnswerEncoder() {}

    public static OutputRecord encode(KafkaRecord source, String model, Object answer) {
        if (answer instanceof Tensors tensors) {
            return OutputRecord.result(source, model, "application/x-npz", Npz.write(tensors.byName()), List.of());
        } else if (answer instanceof Outputs outputs) {
            byte[] record = OutputsEncoder.isObject(source.value()) ? source.value() : null;
            return new OutputsEncoder(Long.MAX_VALUE).encode(source, model, record, outputs);
        }
        return PictureEncoder.output(
                source,
                model,
                PictureEncoder.json(new PictureRecord(source, null, null), from -> json(from, model, answer)));
    }

    @SuppressWarnings("unchecked") // The map's keys are its types' answer classes.
    private static ObjectNode json(ObjectNode source, String model, Object answer) {
        PictureTaskType<Object> type = (PictureTaskType<Object>) BY_ANSWER.get(answer.getClass());
        if (type != null) {
            return type.result(source, model, answer);
        }
        ObjectNode result = JSON.createObjectNode().set("source", source);
        return result.put("model", model).set("answer", JSON.valueToTree(answer));
    }

    private static Class<?> answerClassOf(PictureTaskType<?> type) {
        return JSON.constructType(type.getClass())
                .findTypeParameters(PictureTaskType.class)[0]
                .getRawClass();
    }
}
