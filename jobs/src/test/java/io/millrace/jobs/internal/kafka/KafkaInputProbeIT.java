package io.millrace.jobs.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.jobs.internal.Job;
import io.millrace.local.LocalKafka;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class KafkaInputProbeIT {
    private static final TopicPartition INPUT = new TopicPartition("in", 0);

    @Test
    void itSucceedsOnlyWhileTheBrokerAnswersAndNoRecordIsUnread() throws Exception {
        KafkaInputProbe probe;
        try (LocalKafka kafka = LocalKafka.builder().start();
                KafkaProducer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", kafka.bootstrapServers(), "transactional.id", "sender"),
                        new StringSerializer(),
                        new StringSerializer())) {
            probe = new KafkaInputProbe(Job.of(List.of(
                            "task=audio",
                            "model=unused.onnx",
                            "kafka.input=in",
                            "kafka.output=out",
                            "kafka.properties.default.api.timeout.ms=4000",
                            "kafka.properties.request.timeout.ms=4000",
                            "kafka.bootstrap-servers=" + kafka.bootstrapServers()))
                    .task()
                    .settings());
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("in", 0, "call", "chunk")).get();
            assertThat(probe.isCaughtUp(Map.of(INPUT, 0L)))
                    .as("behind an open transaction")
                    .isFalse();
            producer.commitTransaction();
            assertThat(probe.isCaughtUp(Map.of(INPUT, 0L)))
                    .as("before a committed record")
                    .isFalse();
            assertThat(probe.isCaughtUp(Map.of(INPUT, 2L)))
                    .as("after the record and its transaction's marker")
                    .isTrue();
            assertThat(probe.isCaughtUp(Map.of(INPUT, 2L, new TopicPartition("in", 99), 0L)))
                    .as("with a partition that the topic no longer has")
                    .isTrue();
        }
        assertThatThrownBy(() -> probe.isCaughtUp(Map.of(INPUT, 1L))).isInstanceOf(ExecutionException.class);
        probe.close();
    }
}
