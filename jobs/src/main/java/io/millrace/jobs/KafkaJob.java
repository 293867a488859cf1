package io.millrace.jobs;

import io.millrace.jobs.internal.FlinkOptions;
import io.millrace.jobs.internal.RecoveredJob;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.internal.kafka.KafkaKeys;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Kafka side of a job file, for a job of your own: its source, its exactly-once sink, result JSON and dead letters.
 *
 * <pre>{@code
 * KafkaJob kafka = KafkaJob.builder("doors").bootstrapServers(servers).input("frames").output("detections").build();
 * var found = Inference.of("yolov8n.onnx", DetectTask.builder().build()).applyTo(kafka.read(env), KafkaInput::value);
 * kafka.write(found.map(KafkaOutput::of));
 * env.execute();
 * }</pre>
 *
 * <p>A job calls {@code read} once and {@code write} once; join several streams of output with {@code union}. Its
 * methods throw an unchecked exception, whose message is for the user, where the job could not run.
 */
public final class KafkaJob {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaJob.class);

    private final JobKafka kafka;
    private boolean isRead;

    private KafkaJob(JobKafka kafka) {
        this.kafka = kafka;
    }

    /** Starts a job of this name, which is its identity in Kafka. No two running jobs may share it. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    /** The input's committed records, with no watermarks. */
    public DataStream<KafkaInput> read(StreamExecutionEnvironment env) {
        return read(env, WatermarkStrategy.noWatermarks());
    }

    /** The input's committed records, whose event time is their Kafka timestamp unless the strategy assigns another. */
    public DataStream<KafkaInput> read(StreamExecutionEnvironment env, WatermarkStrategy<KafkaInput> watermarks) {
        isRead = true;
        return kafka.read(env, KafkaInput::of, watermarks, TypeInformation.of(KafkaInput.class));
    }

    /**
     * Writes results and dead letters, and checks the broker and the topics. If the environment has no checkpoint
     * interval, it gets a job file's.
     */
    public void write(DataStream<KafkaOutput> outputs) {
        if (!isRead) {
            throw new IllegalStateException("call read before write: the source holds the job's name in Kafka");
        }
        StreamExecutionEnvironment env = outputs.getExecutionEnvironment();
        FlinkOptions.ensureCheckpoints(env, kafka.clients());
        kafka.write(outputs.map(KafkaOutput::toRecord, TypeInformation.of(OutputRecord.class))
                .name("Encode")
                .uid("millrace-encode"));
        if (RecoveredJob.of(env).isEmpty()) {
            kafka.check(env.getParallelism()).forEach(LOG::warn);
            kafka.checkIdentity(Configuration.fromMap(env.getConfiguration().toMap()));
        }
    }

    /** The brokers, an input and the output are required. */
    public static final class Builder {
        private final String name;
        private final List<String> pairs = new ArrayList<>();

        private Builder(String name) {
            this.name = name;
        }

        /** As in {@code host:9092,other:9092}. */
        public Builder bootstrapServers(String servers) {
            return set("kafka.bootstrap-servers", servers);
        }

        public Builder input(String... topics) {
            return set("kafka.input", String.join(",", topics));
        }

        public Builder output(String topic) {
            return set("kafka.output", topic);
        }

        /** Any of the job file's keys for the source and the sink, such as {@code kafka.properties.security.protocol}. */
        public Builder set(String key, String value) {
            pairs.add(key + "=" + value);
            return this;
        }

        /** Reports all that is missing or wrong together. */
        public KafkaJob build() {
            Settings settings = Settings.read(KafkaKeys.ALL, null, "KafkaJob", pairs);
            JobException.throwIfAny(settings.problems());
            return new KafkaJob(new JobKafka(name, settings));
        }
    }
}
