package io.millrace.jobs.internal.pipeline;

import io.millrace.jobs.internal.format.DecodedRecord;
import io.millrace.jobs.internal.format.FieldsReader;
import io.millrace.jobs.internal.format.OutputsEncoder;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Inference;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TensorTaskType;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Skips records, fills the model's inputs from the fields of each, and writes its outputs as JSON. */
record FieldsPipeline(TaskSetup setup, FieldsReader reader) implements Pipeline {
    @Override
    public boolean isKeyed() {
        return false;
    }

    @Override
    public DataStream<OutputRecord> apply(DataStream<KafkaRecord> records, Consumer<String> warnings) {
        TensorTaskType type = TensorTaskType.INSTANCE;
        DataStream<DecodedRecord> decoded = reader.applyTo(FrameSkipper.applyTo(records, setup.settings()));
        // A result holds its record, and as much again for the outputs.
        long maxResultBytes = 2 * Math.max(setup.model().limits().maxRecordBytes(), 1 << 20);
        return Inference.of(type.batchedModel(setup), type.fieldsTask(setup.settings()))
                .applyTo(decoded, DecodedRecord::jsonOrThrow, DecodedRecord::largest)
                .uid("millrace-inference")
                .map(new OutputsEncoder(maxResultBytes), TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode");
    }
}
