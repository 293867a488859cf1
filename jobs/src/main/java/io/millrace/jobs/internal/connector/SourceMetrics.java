package io.millrace.jobs.internal.connector;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/** One reader's metrics: Flink's standard ones for a source, and {@code numLostInputs}. */
final class SourceMetrics {
    private final Counter recordsIn;
    private final Counter bytesIn;
    private final Counter lostInputs;
    private volatile long unfetched;

    /** Fetched records that wait for their turn. Behind a slow model they are minutes of video. */
    private final AtomicLong queued = new AtomicLong();

    SourceMetrics(SourceReaderMetricGroup group) {
        recordsIn = group.getIOMetricGroup().getNumRecordsInCounter();
        bytesIn = group.getIOMetricGroup().getNumBytesInCounter();
        lostInputs = group.addGroup("millrace").counter("numLostInputs");
        group.setPendingRecordsGauge(this::pendingRecords);
    }

    long pendingRecords() {
        return unfetched + queued.get();
    }

    Counter lostInputs() {
        return lostInputs;
    }

    void queued() {
        queued.incrementAndGet();
    }

    void dequeued() {
        queued.decrementAndGet();
    }

    /** Flink counts all that a fetcher hands over as records, a bare position too. */
    void notARecord() {
        recordsIn.dec();
    }

    void polled(ConsumerRecords<?, ?> records, long backlog) {
        records.forEach(record -> bytesIn.inc(
                (long) Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize())));
        unfetched = backlog;
    }
}
