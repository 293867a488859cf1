package io.millrace.operators;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * A stream of predictions, split into answers and failures.
 *
 * @param answers those that have an answer
 * @param failures those that have a failure, as a side output
 */
public record Split<T, R>(SingleOutputStreamOperator<Prediction<T, R>> answers, DataStream<Prediction<T, R>> failures) {
    public static <T, R> Split<T, R> of(DataStream<Prediction<T, R>> predictions) {
        OutputTag<Prediction<T, R>> failed = new OutputTag<>("millrace-failures", predictions.getType());
        SingleOutputStreamOperator<Prediction<T, R>> answers = predictions
                .process(new Router<>(failed))
                .returns(predictions.getType())
                .setParallelism(predictions.getParallelism())
                .name("Split failures");
        return new Split<>(answers, answers.getSideOutput(failed));
    }

    private static final class Router<T, R> extends ProcessFunction<Prediction<T, R>, Prediction<T, R>> {
        private static final long serialVersionUID = 1L;

        private final OutputTag<Prediction<T, R>> failed;

        Router(OutputTag<Prediction<T, R>> failed) {
            this.failed = failed;
        }

        @Override
        public void processElement(Prediction<T, R> prediction, Context context, Collector<Prediction<T, R>> answers) {
            if (prediction.failed()) {
                context.output(failed, prediction);
            } else {
                answers.collect(prediction);
            }
        }
    }
}
