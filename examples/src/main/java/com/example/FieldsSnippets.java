package com.example;

import io.millrace.engine.Model;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.operators.Inference;
import io.millrace.operators.Prediction;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The code on the manual's page about JSON and Avro records, so that the compiler checks it. */
@SuppressWarnings("UnusedVariable") // A snippet ends where the reader takes over.
public final class FieldsSnippets {
    static final String MODEL_IN_SQL =
            """
            CREATE MODEL fraud
            INPUT (amount DOUBLE, items INT, account_days INT, channel STRING)
            OUTPUT (output_label STRING, output_probability MAP<STRING, FLOAT>, `error` ROW<message STRING>)
            WITH ('provider' = 'millrace', 'task' = 'tensor', 'model' = 'config/fraud/model.onnx');

            SELECT id, output_label, output_probability['fraud'] AS risk, `error`.message
            FROM ML_PREDICT(TABLE payments, MODEL fraud, DESCRIPTOR(amount, items, account_days, channel));
            """;

    public record Payment(double amount, int items, int days, String channel) {}

    private FieldsSnippets() {}

    static void inFlink(DataStream<Payment> payments) {
        DataStream<Prediction<Payment, Outputs>> scored = Inference.of(
                        "fraud.onnx", FieldsTask.builder().build())
                .applyToFields(
                        payments,
                        p -> Map.of(
                                "amount",
                                p.amount(),
                                "items",
                                p.items(),
                                "account_days",
                                p.days(),
                                "channel",
                                p.channel()));
        DataStream<Prediction<Payment, Outputs>> risky = scored.filter(
                p -> !p.failed() && Objects.requireNonNull(p.answer()).number("output_probability", "fraud") > 0.5);
    }

    static void alone() {
        try (Predictor<Outputs> scorer = Predictor.open(FieldsTask.builder().build(), Model.read("fraud.onnx"))) {
            Map<String, ?> payment = Map.of("amount", 950, "items", 1, "account_days", 3, "channel", "web");
            String label = scorer.predictFields(payment).text("output_label");
        }
    }
}
