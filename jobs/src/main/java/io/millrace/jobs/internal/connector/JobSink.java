package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AbandonedTransactions;
import io.millrace.operators.internal.flink.ProbedSource;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Adds the operators that write a stream to Kafka. The job must also have a {@link JobSource} of the same connection. */
public final class JobSink {
    private JobSink() {}

    /**
     * The uids are in savepoints, and never change.
     *
     * @param abandoned the check that a restored job makes at its start, if any
     * @param bounded whether the job's input ends
     */
    public static <T> void write(
            DataStream<T> elements,
            Connection connection,
            RecordEncoder<T> encoder,
            @Nullable AbandonedTransactions abandoned,
            boolean exactlyOnce,
            boolean bounded) {
        ReadableConfig options = elements.getExecutionEnvironment().getConfiguration();
        boolean batch = bounded && options.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.STREAMING;
        boolean hasFinalCheckpoint = !batch && options.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH);
        boolean marked =
                ProbedSource.of(elements).filter(ProbedSource::marksCheckpoints).isPresent();
        elements.transform(
                        "Write",
                        Types.VOID,
                        new WriteOperator<>(connection, encoder, abandoned, exactlyOnce, hasFinalCheckpoint, marked))
                .uid("millrace-write")
                .sinkTo(new ConnectorStateSink(connection, encoder.topics()))
                .name(encoder.topics().get(0))
                .uid("millrace-sink");
    }
}
