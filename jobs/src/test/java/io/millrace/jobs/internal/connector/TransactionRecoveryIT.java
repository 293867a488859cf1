package io.millrace.jobs.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.JobIdentity;
import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Recovers as a restored sink does, from what its checkpoint holds of its transactions. */
class TransactionRecoveryIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final Counter lost = new SimpleCounter();
    private final String topic = LOCAL.newTopic("out", 1, Map.of());
    private final Connection connection = connect(topic);
    private final ExactlyOnceDelivery delivery = new ExactlyOnceDelivery(connection, 0, Set.of());
    private final AdminSession broker = new AdminSession(connection.producer(), Duration.ofMinutes(1));
    private long checkpoint;

    @AfterEach
    void close() {
        delivery.close();
        broker.close();
    }

    @Test
    void aTransactionThatIsStillOpenIsCommitted() throws Exception {
        Transaction open = written("a", "b");

        recover(open);
        recover(open);

        expectOnly("a", "b");
    }

    @Test
    void aCommittedTransactionIsLeftAloneAlsoAfterItsIdWasUsedAgain() throws Exception {
        Transaction first = written("a");
        delivery.commitThrough(checkpoint);
        recover(first);
        written("b");
        delivery.commitThrough(checkpoint);
        Transaction third = written("given up");
        assertThat(third.id()).isEqualTo(first.id());
        ResumedTransaction.abort(connection, third);

        recover(first);

        expectOnly("a", "b");
    }

    @Test
    void anIdIsNotUsedAgainWhileTheLatestCompleteCheckpointHoldsIt() throws Exception {
        Transaction restorable = written("a");
        delivery.commitThrough(checkpoint);

        assertThat(List.of(written("b").id(), written("c").id())).doesNotContain(restorable.id());
    }

    @Test
    void anAbortedTransactionIsWrittenAgainOnceAndWithoutItsNeighbours() throws Exception {
        delivery.write(record("a"));
        Waiting.until("it is in the log", () -> endOffset() == 1);
        LOCAL.send(record("neighbour"));
        Transaction aborted = written("b");
        ResumedTransaction.abort(connection, aborted);

        recover(aborted);
        recover(aborted);

        assertThat(aborted.spans().get(new TopicPartition(topic, 0))).hasSize(2);
        expectOnly("neighbour", "a", "b");
    }

    @Test
    void aCopyHasTheKeyTimestampAndHeadersOfItsOriginal() throws Exception {
        long timestamp = System.currentTimeMillis() - 60_000;
        ProducerRecord<byte[], byte[]> original =
                new ProducerRecord<>(topic, 0, timestamp, new byte[] {7}, null, List.of());
        original.headers().add("trace", new byte[] {1});
        delivery.write(original);
        Transaction aborted = written();
        ResumedTransaction.abort(connection, aborted);

        recover(aborted);

        ConsumerRecord<byte[], byte[]> copy = LOCAL.await(topic, 1).get(0);
        assertThat(copy.key()).containsExactly(7);
        assertThat(copy.value()).isNull();
        assertThat(copy.timestamp()).isEqualTo(timestamp);
        assertThat(copy.headers()).containsExactlyElementsOf(original.headers());
    }

    @Test
    void anOpenTransactionBehindAnAbortedOneKeepsItsPlaceInTheOrder() throws Exception {
        Transaction first = written("a");
        Transaction second = written("b");
        ResumedTransaction.abort(connection, first);

        recover(first, second);
        recover(first, second);

        expectOnly("a", "b");
    }

    @Test
    void theLogTellsHowATransactionEndedWhenTheBrokerHasForgottenItsId() throws Exception {
        Transaction committed = written("a");
        delivery.commitThrough(checkpoint);
        Transaction aborted = written("b");
        ResumedTransaction.abort(connection, aborted);

        recover(forgotten(committed));
        recover(forgotten(aborted));

        expectOnly("a", "b");
    }

    @Test
    void aForgottenTransactionWhoseRecordsHaveExpiredRaisesNoAlarm() throws Exception {
        Transaction committed = written("a");
        delivery.commitThrough(checkpoint);
        deleteBefore(1);

        recover(forgotten(committed));

        expectOnly();
    }

    @Test
    void onlyRecordsThatTheBrokerNoLongerHasAreLost() throws Exception {
        String fillsASpan = "a".repeat(Span.FULL_BYTES);
        Transaction aborted = written(fillsASpan, "b");
        ResumedTransaction.abort(connection, aborted);
        deleteBefore(1);

        recover(aborted);

        assertThat(lost.getCount()).isOne();
        assertThat(LOCAL.await(topic, 1)).extracting(ConsumerRecord::value).containsExactly(new byte[] {'b'});
    }

    @Test
    void twoIdsServeAnyNumberOfCheckpoints() throws Exception {
        Set<String> ids = new HashSet<>();
        for (int i = 0; i < 10; i++) {
            ids.add(written("a").id());
            delivery.commitThrough(checkpoint);
        }

        assertThat(ids).hasSize(2);
    }

    @Test
    void leftoversOfTheJobAreAbortedAndThoseOfAJobWithALongerNameAreNot() throws Exception {
        Transaction ours = written("ours");
        try (ExactlyOnceDelivery other = new ExactlyOnceDelivery(connect(topic + "-1"), 0, Set.of());
                TransactionRecovery recovery = new TransactionRecovery(connection, lost)) {
            other.write(record("theirs"));
            other.preCommit(1);

            recovery.abortLeftovers(subtask -> true);

            other.commitThrough(1);
        }
        assertThat(broker.openTransactions()).doesNotContain(ours.id());
        expectOnly("theirs");
    }

    private Transaction written(String... values) throws IOException {
        for (String value : values) {
            delivery.write(record(value));
        }
        delivery.preCommit(++checkpoint);
        SinkState.Serializer stored = new SinkState.Serializer();
        List<Transaction> pending = stored.deserialize(
                        stored.getVersion(), stored.serialize(new SinkState(topic, 0, 1, delivery.pending())))
                .pending();
        return pending.get(pending.size() - 1);
    }

    private void recover(Transaction... pending) throws IOException {
        try (TransactionRecovery recovery = new TransactionRecovery(connection, lost)) {
            recovery.commit(List.of(pending));
        }
    }

    /** A last record shows that the reader has seen all before it. */
    private void expectOnly(String... values) {
        LOCAL.send(record("last"));
        assertThat(LOCAL.await(topic, values.length + 1))
                .extracting(record -> new String(record.value(), UTF_8))
                .containsExactlyElementsOf(
                        Stream.concat(Stream.of(values), Stream.of("last")).toList());
        assertThat(lost.getCount()).isZero();
    }

    private long endOffset() {
        TopicPartition partition = new TopicPartition(topic, 0);
        return broker.call(admin -> admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition))
                .offset();
    }

    private void deleteBefore(long offset) {
        broker.call(
                admin -> admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                        .all());
    }

    private ProducerRecord<byte[], byte[]> record(String value) {
        return new ProducerRecord<>(topic, value.getBytes(UTF_8));
    }

    private static Transaction forgotten(Transaction known) {
        return new Transaction("expired-" + known.id(), known.producerId(), known.epoch(), known.spans());
    }

    private static Connection connect(String name) {
        KafkaClients clients = Job.read(
                        Path.of("../config/tensor.yaml"),
                        List.of("kafka.bootstrap-servers=" + LOCAL.bootstrapServers()))
                .kafka()
                .clients();
        return new Connection(new JobIdentity(name, name, name), name, clients.consumer(), clients.producer());
    }
}
