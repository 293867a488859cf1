package io.millrace.jobs.internal.pipeline;

import io.millrace.jobs.internal.format.AudioHeaders;
import io.millrace.jobs.internal.format.PcmEncoder;
import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.jobs.internal.kafka.ResultSizeLimit;
import io.millrace.operators.AudioInference;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.settings.Settings;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Decodes chunks in a stateful operator, keyed by the record's key, and writes the sound as PCM. */
record AudioPipeline(TaskSetup setup) implements Pipeline {
    @Override
    public boolean isKeyed() {
        return true;
    }

    @Override
    public DataStream<OutputRecord> apply(DataStream<KafkaRecord> records, Consumer<String> warnings) {
        Settings settings = setup.settings();
        if (new KafkaClients(settings).isExactlyOnce()) {
            warnings.accept("with exactly-once delivery, sound waits for the next checkpoint before it can be read;"
                    + " for live use set kafka.delivery-guarantee to at-least-once");
        }
        return AudioInference.of(AudioTaskType.batchedModel(setup), AudioTaskType.INSTANCE.task(settings))
                .withIdleTimeout(settings.get(AudioTaskType.IDLE_TIMEOUT))
                .withMaxUtterances(settings.get(AudioTaskType.MAX_UTTERANCES))
                .withWarnings(warnings)
                .applyTo(records, AudioPipeline::streamKey, AudioHeaders::chunk)
                .uid("millrace-audio")
                .flatMap(
                        new PcmEncoder(settings.get(AudioTaskType.ENCODING), new ResultSizeLimit(settings)),
                        TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode");
    }

    /** One character for each byte, so that keys need not be text. */
    private static @Nullable String streamKey(KafkaRecord record) {
        return record.key() == null ? null : new String(record.key(), StandardCharsets.ISO_8859_1);
    }
}
