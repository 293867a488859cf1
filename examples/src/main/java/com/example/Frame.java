package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One picture from a camera. Millrace asks nothing of a record type but a way to get the bytes. */
public record Frame(String camera, long timestampMs, byte[] jpeg) {
    /** A topic's records, in event time. The key names the camera. */
    public static DataStream<Frame> read(StreamExecutionEnvironment env, String servers, String topic) {
        KafkaSource<Frame> source = KafkaSource.<Frame>builder()
                .setBootstrapServers(servers)
                .setTopics(topic)
                .setDeserializer(new FromKafka())
                .build();
        WatermarkStrategy<Frame> watermarks = WatermarkStrategy.<Frame>forBoundedOutOfOrderness(Duration.ofSeconds(1))
                .withIdleness(Duration.ofSeconds(5));
        return env.fromSource(source, watermarks, topic);
    }

    private record FromKafka() implements KafkaRecordDeserializationSchema<Frame> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Frame> out) {
            String camera = record.key() == null ? "" : new String(record.key(), UTF_8);
            out.collect(new Frame(camera, record.timestamp(), record.value()));
        }

        @Override
        public TypeInformation<Frame> getProducedType() {
            return TypeInformation.of(Frame.class);
        }
    }
}
