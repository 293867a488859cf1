package io.millrace.operators;

import io.millrace.engine.task.Task;
import io.millrace.engine.task.each.CropAnswer;
import io.millrace.engine.task.each.EachTask;
import io.millrace.operators.internal.RecordTypeFactory;
import io.millrace.operators.internal.TensorType;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Flink's type for a task's answer. That of an {@link EachTask} is generic, and would otherwise fall to Kryo. */
final class AnswerTypes {
    private AnswerTypes() {}

    static <R> TypeInformation<R> of(Task<R> task) {
        TensorType.register();
        RecordTypeFactory.register(task.answerType());
        if (!(task instanceof EachTask<?, ?> each)) {
            return TypeInformation.of(task.answerType());
        }
        TypeInformation<?> attribute =
                Types.POJO(CropAnswer.class, Map.of("index", Types.INT, "answer", of(each.second())));
        return Types.POJO(task.answerType(), Map.of("objects", of(each.first()), "attributes", Types.LIST(attribute)));
    }
}
