package io.millrace.jobs.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.broker.TransactionalId;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes each checkpoint's records in a transaction, which is committed when the checkpoint is complete. An id is used
 * again only after its transaction was committed, and {@link TransactionRecovery} relies on that.
 */
final class ExactlyOnceDelivery implements Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(ExactlyOnceDelivery.class);

    private final Connection connection;
    private final int subtask;
    private final Map<String, FlinkKafkaInternalProducer<byte[], byte[]>> producers = new HashMap<>();
    private final Deque<Pending> pending = new ArrayDeque<>();
    /** The ids in the state of the latest complete checkpoint, and of each later one. */
    private final NavigableMap<Long, Set<String>> idsByCheckpoint = new TreeMap<>();

    private @Nullable Open open;

    private record Open(Transaction transaction, Sends sends) {}

    private record Pending(long checkpointId, Transaction transaction) {}

    /** @param restoredIds the ids of the transactions in the checkpoint that the job starts from */
    ExactlyOnceDelivery(Connection connection, int subtask, Set<String> restoredIds) {
        this.connection = connection;
        this.subtask = subtask;
        idsByCheckpoint.put(0L, restoredIds);
    }

    @Override
    public void write(ProducerRecord<byte[], byte[]> record) throws IOException {
        if (open == null) {
            open = begin(freeId());
        }
        open.sends().sendAndLocate(record);
    }

    @Override
    public void preCommit(long checkpointId) throws IOException {
        if (open != null) {
            open.sends().flush();
            Transaction begun = open.transaction();
            pending.add(new Pending(
                    checkpointId,
                    new Transaction(
                            begun.id(),
                            begun.producerId(),
                            begun.epoch(),
                            open.sends().spans())));
            open = null;
        }
        idsByCheckpoint.put(
                checkpointId, pending().stream().map(Transaction::id).collect(Collectors.toSet()));
    }

    @Override
    public List<Transaction> pending() {
        return pending.stream().map(Pending::transaction).toList();
    }

    /** A failure restarts the job from this checkpoint, which holds the transaction, and so recovers it. */
    @Override
    public void commitThrough(long checkpointId) {
        while (!pending.isEmpty() && pending.getFirst().checkpointId() <= checkpointId) {
            requireNonNull(producers.get(pending.getFirst().transaction().id())).commitTransaction();
            pending.removeFirst();
        }
        idsByCheckpoint.headMap(checkpointId).clear();
    }

    /** Pending transactions stay open, since a checkpoint may hold them. */
    @Override
    public void close() {
        producers.values().forEach(FlinkKafkaInternalProducer::close);
        if (open != null) {
            try {
                ResumedTransaction.abortBriefly(connection, open.transaction());
            } catch (KafkaException e) {
                LOG.info(
                        "{} is left for the next start to abort.",
                        open.transaction().id(),
                        e);
            }
        }
    }

    /** A job may be restored from any of those checkpoints, and the broker must then still say how its transactions ended. */
    private String freeId() {
        Set<String> taken = new HashSet<>();
        idsByCheckpoint.values().forEach(taken::addAll);
        return LongStream.iterate(0, number -> number + 1)
                .mapToObj(number ->
                        new TransactionalId(connection.job().transactionalIdPrefix(), subtask, number).toString())
                .filter(id -> !taken.contains(id))
                .findFirst()
                .orElseThrow();
    }

    private Open begin(String id) {
        FlinkKafkaInternalProducer<byte[], byte[]> producer =
                producers.computeIfAbsent(id, unused -> new FlinkKafkaInternalProducer<>(connection.producer(), id));
        // Before Kafka 4 only this raises the epoch. Ending a transaction may raise it by one, so two steps keep the
        // end of this transaction from being taken for the end of the last one under this id.
        for (int step = 0; step < 2; step++) {
            producer.setTransactionId(id);
            producer.initTransactions();
        }
        producer.beginTransaction();
        return new Open(
                new Transaction(id, producer.getProducerId(), producer.getEpoch(), Map.of()), new Sends(producer));
    }
}
