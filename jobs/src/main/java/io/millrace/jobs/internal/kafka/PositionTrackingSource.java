package io.millrace.jobs.internal.kafka;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;

/** A Kafka source whose readers publish their {@link ReadPositions}. Its state is that of the source that it wraps. */
record PositionTrackingSource<E>(Source<KafkaRecord, KafkaPartitionSplit, E> source)
        implements Source<KafkaRecord, KafkaPartitionSplit, E> {
    @Override
    public SourceReader<KafkaRecord, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
        return new Reader(source.createReader(context), ReadPositions.open(context.metricGroup()));
    }

    @Override
    public Boundedness getBoundedness() {
        return source.getBoundedness();
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, E> createEnumerator(SplitEnumeratorContext<KafkaPartitionSplit> context)
            throws Exception {
        return source.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, E> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, E state) throws Exception {
        return source.restoreEnumerator(context, state);
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return source.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<E> getEnumeratorCheckpointSerializer() {
        return source.getEnumeratorCheckpointSerializer();
    }

    private record Reader(SourceReader<KafkaRecord, KafkaPartitionSplit> reader, ReadPositions positions)
            implements SourceReader<KafkaRecord, KafkaPartitionSplit> {
        @Override
        public void addSplits(List<KafkaPartitionSplit> splits) {
            splits.forEach(split -> positions.set(split.getTopicPartition(), split.getStartingOffset()));
            reader.addSplits(splits);
        }

        @Override
        public InputStatus pollNext(ReaderOutput<KafkaRecord> output) throws Exception {
            return reader.pollNext(new Output(output, output, positions));
        }

        @Override
        public void close() throws Exception {
            positions.close();
            reader.close();
        }

        @Override
        public void start() {
            reader.start();
        }

        @Override
        public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
            return reader.snapshotState(checkpointId);
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return reader.isAvailable();
        }

        @Override
        public void notifyNoMoreSplits() {
            reader.notifyNoMoreSplits();
        }

        @Override
        public void handleSourceEvents(SourceEvent event) {
            reader.handleSourceEvents(event);
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) throws Exception {
            reader.notifyCheckpointComplete(checkpointId);
        }

        @Override
        public void notifyCheckpointAborted(long checkpointId) throws Exception {
            reader.notifyCheckpointAborted(checkpointId);
        }

        @Override
        public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
            reader.pauseOrResumeSplits(toPause, toResume);
        }
    }

    /** The reader's main output, or that of one of its splits. */
    private record Output(ReaderOutput<KafkaRecord> main, SourceOutput<KafkaRecord> own, ReadPositions positions)
            implements ReaderOutput<KafkaRecord> {
        @Override
        public void collect(KafkaRecord record) {
            own.collect(record);
            passed(record);
        }

        @Override
        public void collect(KafkaRecord record, long timestamp) {
            own.collect(record, timestamp);
            passed(record);
        }

        @Override
        public SourceOutput<KafkaRecord> createOutputForSplit(String splitId) {
            return new Output(main, main.createOutputForSplit(splitId), positions);
        }

        @Override
        public void releaseOutputForSplit(String splitId) {
            main.releaseOutputForSplit(splitId);
        }

        @Override
        public void emitWatermark(Watermark watermark) {
            own.emitWatermark(watermark);
        }

        @Override
        public void markIdle() {
            own.markIdle();
        }

        @Override
        public void markActive() {
            own.markActive();
        }

        private void passed(KafkaRecord record) {
            positions.set(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
        }
    }
}
