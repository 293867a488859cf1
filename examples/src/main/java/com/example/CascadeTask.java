package com.example;

import com.example.BestClassTask.Best;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import java.util.List;

/** A task with two models: it asks a small classifier first, and a large one only when the small one is unsure. */
public record CascadeTask(String largeModel, double minProbability) implements Task<Best> {
    @Override
    public Class<Best> answerType() {
        return Best.class;
    }

    @Override
    public List<String> otherModels() {
        return List.of(largeModel);
    }

    @Override
    public Handler<Best> open(TaskContext context) {
        Handler<Best> small = BestClassTask.handler(context, context.model());
        Handler<Best> large = BestClassTask.handler(context, context.model(largeModel));
        return record -> small.prepare(record)
                .then(best -> best.probability() >= minProbability ? new Step.Done<>(best) : large.prepare(record));
    }
}
