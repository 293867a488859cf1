package io.millrace.operators.internal.audio;

import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.operators.ChunkOf;
import io.millrace.operators.End;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import io.millrace.operators.SoundPiece;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.ModelVersions;
import io.millrace.operators.internal.Slot;
import io.millrace.operators.internal.Version;
import io.millrace.operators.internal.audio.ChunkDispatcher.Request;
import io.millrace.operators.internal.flink.KeyedBatchingOperator;
import io.millrace.operators.internal.flink.SerializedSize;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects a {@link ChunkDispatcher} to Flink's keyed state, the idle clock and the model's versions. The names of the
 * states and timers are in savepoints, and never change.
 */
@SuppressWarnings("NullAway.Init")
public final class AudioOperator<T> extends KeyedBatchingOperator<T, Prediction<T, SoundPiece>, ChunkOf<T>> {
    /** The key of records that name no stream. */
    public static final String NO_STREAM = "";

    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(AudioOperator.class);

    /** How long one heartbeat may spend on idle keys, so that a flood of them holds up no checkpoint or live call. */
    private static final Duration EXPIRY_SLICE = Duration.ofMillis(100);

    private final ModelHandle handle;
    private final AudioTask task;
    private final TypeInformation<T> recordType;
    private final int batchSize;
    private final int maxUtterances;

    private transient UtteranceIndex index;
    private transient ChunkDispatcher<T> dispatcher;
    private transient ModelVersions<AudioDecoder> versions;

    public AudioOperator(
            ModelHandle handle,
            AudioTask task,
            ChunkOf<T> chunks,
            TypeInformation<T> recordType,
            Duration idleTimeout,
            int maxUtterances) {
        super(chunks, handle.settings().options().batchSize(), handle.settings().batchWait(), idleTimeout);
        // A batch has at most one large chunk, so the limits on a record need not be divided by the batch size.
        ModelSettings settings = handle.settings();
        this.handle = new ModelHandle(
                settings.withOptions(settings.options().withBatchSize(1)), handle.versions(), handle.cached());
        this.task = task;
        this.recordType = recordType;
        this.batchSize = settings.options().batchSize();
        this.maxUtterances = maxUtterances;
    }

    @Override
    public void open() throws Exception {
        super.open();
        // Savepoints of release 0.1.0 have a timer for each key. The index does their work.
        discardTimers("millrace-audio-idle");
        Slot slot = Slot.of(context());
        KeyedStore store = new KeyedStore();
        index = new UtteranceIndex(maxUtterances, slot.heapBytes(), isStateOnHeap());
        dispatcher = new ChunkDispatcher<>(store, index, clock(), slot.metrics());
        for (String key : keysOf(store.descriptor)) {
            dispatcher.restore(key);
        }
        versions = new ModelVersions<>(handle, slot, (taskContext, leases) -> {
            AudioDecoder decoder = AudioDecoder.open(task, taskContext, leases);
            LOG.info("The model {} streams by {}", decoder.modelId(), decoder.streaming());
            return decoder;
        });
    }

    /** A key's chunk needs the state that the one before it leaves, so a batch has one per key. */
    @Override
    protected boolean mayJoin(T record, List<T> batch) throws Exception {
        byte[] npy = userFunction.from(record).npy();
        try (ModelVersions<AudioDecoder>.Pin pin = versions.pin()) {
            if (!pin.current().instance().canBatch(npy == null ? 0 : npy.length, batchSize)) {
                return false;
            }
        }
        String key = keyOf(record);
        for (T other : batch) {
            if (keyOf(other).equals(key)) {
                return false;
            }
        }
        return true;
    }

    @Override
    protected List<List<Prediction<T, SoundPiece>>> answer(List<T> records, long[] timestampsMs) throws Exception {
        List<Request<T>> requests = new ArrayList<>();
        for (int i = 0; i < records.size(); i++) {
            T record = records.get(i);
            requests.add(new Request<>(keyOf(record), record, userFunction.from(record), timestampsMs[i]));
        }
        try (PinnedDecoders decoders = new PinnedDecoders(versions.pin())) {
            dispatcher.dispatch(requests, decoders);
        }
        return requests.stream().map(Request::results).toList();
    }

    @Override
    protected void onClockAdvanced() throws IOException {
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < EXPIRY_SLICE.toNanos()) {
            Optional<String> key = index.idleKey(clock().cutoffMs());
            if (key.isEmpty()) {
                return;
            }
            try (PinnedDecoders decoders = new PinnedDecoders(versions.pin())) {
                dispatcher.expire(key.get(), decoders).ifPresent(this::emitResults);
            }
        }
    }

    @Override
    protected void onEndOfInput() throws IOException {
        for (String key : index.openKeys()) {
            try (PinnedDecoders decoders = new PinnedDecoders(versions.pin())) {
                emitResults(dispatcher.end(key, End.COMPLETE, decoders));
            }
        }
    }

    @Override
    public void close() throws Exception {
        try (ModelVersions<AudioDecoder> ignored = versions) {
            super.close();
        }
    }

    private void emitResults(Request<T> request) {
        request.results().forEach(result -> emit(result, request.timestampMs()));
    }

    private final class KeyedStore implements ChunkDispatcher.Store<T> {
        private final ValueStateDescriptor<AudioKeyState> descriptor =
                new ValueStateDescriptor<>("millrace-audio-line", new LineSerializer());
        private final ValueState<AudioKeyState> states = context().getState(descriptor);
        private final ValueState<T> latest =
                context().getState(new ValueStateDescriptor<>("millrace-audio-latest", recordType));
        private final TypeSerializer<T> recordSerializer = context().createSerializer(recordType);

        @Override
        public @Nullable AudioKeyState state(String key) throws IOException {
            setCurrentKey(key);
            return states.value();
        }

        @Override
        public void putState(String key, @Nullable AudioKeyState state) throws IOException {
            setCurrentKey(key);
            states.update(state);
        }

        @Override
        public T latest(String key) throws IOException {
            setCurrentKey(key);
            return latest.value();
        }

        @Override
        public void putLatest(String key, @Nullable T record) throws IOException {
            setCurrentKey(key);
            latest.update(record);
        }

        @Override
        public long sizeBytes(T record) throws IOException {
            return SerializedSize.bytesOf(record, recordSerializer);
        }
    }

    private record PinnedDecoders(ModelVersions<AudioDecoder>.Pin pin)
            implements ChunkDispatcher.Decoders, AutoCloseable {
        @Override
        public Utterance begin(@Nullable String id) {
            return Utterance.begin(id, pin.current().number(), pin.current().instance());
        }

        @Override
        public Optional<AudioDecoder> of(Utterance utterance) {
            return pin.version(utterance.version(), utterance.modelId()).map(Version::instance);
        }

        @Override
        public void close() {
            pin.close();
        }
    }
}
