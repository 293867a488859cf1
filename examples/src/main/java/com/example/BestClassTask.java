package com.example;

import io.millrace.engine.Engine;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A task of one's own: names what a picture shows. Millrace adds the loading, limits, metrics and failures. */
public record BestClassTask() implements Task<BestClassTask.Best> {
    /** The most likely class. */
    public record Best(String label, double probability) {}

    @Override
    public Class<Best> answerType() {
        return Best.class;
    }

    @Override
    public Handler<Best> open(TaskContext context) {
        return handler(context, context.model());
    }

    static Handler<Best> handler(TaskContext context, Model model) {
        List<String> labels = model.labels();
        if (labels.isEmpty()) {
            throw model.refusal("it names no classes; list them under `names` in a metadata.yaml beside it");
        }
        Preprocessing pixels = Preprocessing.of(224, 224, Fit.CROP, ChannelOrder.RGB)
                .withImageNetStatistics()
                .forModel(model);
        Engine engine = context.load(model);
        Limits limits = context.limits();
        return record -> Step.run(
                engine,
                Map.of("picture", pixels.apply(Picture.decode(record, limits)).tensor()),
                outputs -> best(outputs.values().iterator().next().floats(), labels));
    }

    private static Best best(float[] logits, List<String> labels) {
        int top =
                IntStream.range(0, logits.length).reduce(0, (one, other) -> logits[other] > logits[one] ? other : one);
        double sum = IntStream.range(0, logits.length)
                .mapToDouble(i -> Math.exp(logits[i] - logits[top]))
                .sum();
        return new Best(labels.get(top), 1 / sum);
    }
}
