package io.millrace.engine.internal.runtime;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.providers.OrtCUDAProviderOptions;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.FailureKind;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** One graph, loaded into ONNX Runtime. Any number of threads may run it at once. */
public final class Session implements AutoCloseable {
    /** Loading repacks the weights, and from this size the gaps that it leaves are worth giving back. */
    private static final long LARGE_BYTES = 16 << 20;

    private final OrtSession session;
    private final boolean large;
    private final Watchdog watchdog = new Watchdog();
    private final Queue<ByteBuffer> spareBuffers = new ConcurrentLinkedQueue<>();

    /** Runs hold the read lock, because closing a session during a run is a segmentation fault. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    private boolean closed;

    private Session(OrtSession session, boolean large) {
        this.session = session;
        this.large = large;
        trimHeap();
    }

    /** Loads a graph as it is, or throws a {@link ModelException}. */
    public static Session open(Graph graph, EngineOptions options) {
        return open(graph, Map.of(), options, Optional.empty());
    }

    /**
     * Loads a graph of which some inputs are weights, made one at a time so that the heap never holds them all.
     *
     * @param trace where the runtime is to note each node's time, under this prefix, when the session closes
     */
    public static Session open(
            Graph graph, Map<String, Iterable<Tensor>> deferred, EngineOptions options, Optional<Path> trace) {
        try (OrtSession.SessionOptions settings = Ort.options(options.threads())) {
            if (options.device() == EngineOptions.Device.CUDA) {
                useCuda(settings, options.deviceIndex());
            }
            if (trace.isPresent()) {
                settings.enableProfiling(trace.get().toString());
            }
            return new Session(
                    Ort.open(graph, deferred, settings), !deferred.isEmpty() || graph.weightBytes() >= LARGE_BYTES);
        } catch (OrtException e) {
            throw new ModelException("the runtime cannot load the graph: " + Ort.message(e), e);
        }
    }

    /** Runs with no time limit. */
    public Map<String, Tensor> run(Map<String, Tensor> inputs) {
        return run(inputs, Watchdog.NO_LIMIT);
    }

    /**
     * Runs once, and gives every output in the graph's order.
     *
     * @throws RecordException if the run fails, or is stopped at its time limit
     * @throws CancellationException if the thread is interrupted or the session is closed
     */
    public Map<String, Tensor> run(Map<String, Tensor> inputs, Duration timeout) {
        lock.readLock().lock();
        try {
            if (closed) {
                throw new CancellationException("the engine is closed");
            }
            return runOpen(inputs, timeout);
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Stops the runs under way, waits for them, and frees the native memory. */
    @Override
    public void close() {
        watchdog.cancelAll();
        lock.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                watchdog.close();
                spareBuffers.clear();
                session.close();
                trimHeap();
            }
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        } finally {
            lock.writeLock().unlock();
        }
    }

    private void trimHeap() {
        if (large) {
            NativeHeap.trim();
        }
    }

    private Map<String, Tensor> runOpen(Map<String, Tensor> inputs, Duration timeout) {
        ByteBuffer staging = staging(inputs.values());
        Map<String, OnnxTensor> staged = new HashMap<>();
        try (Watchdog.Run run = watchdog.begin(timeout)) {
            for (Map.Entry<String, Tensor> input : inputs.entrySet()) {
                staged.put(
                        UnsignedInputs.feedName(input.getKey(), input.getValue().type()),
                        stage(input.getValue(), staging));
            }
            try (OrtSession.Result result = session.run(staged, run.options())) {
                return copyOut(result);
            } catch (OrtException e) {
                run.throwIfStopped();
                throw e;
            }
        } catch (OrtException e) {
            throw new RecordException(FailureKind.INFERENCE, Ort.message(e), e);
        } finally {
            OnnxValue.close(staged);
            spareBuffers.add(staging);
        }
    }

    /** Direct buffers are reused: a new one for each run would be freed only when the collector gets to it. */
    private ByteBuffer staging(Collection<Tensor> inputs) {
        int neededBytes = inputs.stream().mapToInt(Session::stagedBytes).reduce(0, Math::addExact);
        ByteBuffer spare = spareBuffers.poll();
        return spare != null && spare.capacity() >= neededBytes
                ? spare.clear()
                : ByteBuffer.allocateDirect(neededBytes + neededBytes / 8);
    }

    private static int stagedBytes(Tensor tensor) {
        return (tensor.sizeBytes() + 64) & -64;
    }

    private static OnnxTensor stage(Tensor tensor, ByteBuffer staging) throws OrtException {
        if (tensor.type() == DataType.STRING) {
            return RuntimeStrings.stage(tensor);
        }
        ByteBuffer place = staging.slice(staging.position(), tensor.sizeBytes()).order(ByteOrder.nativeOrder());
        staging.position(staging.position() + stagedBytes(tensor));
        return OnnxTensor.createTensor(
                Ort.environment(), place.put(tensor.bytes()).flip(), tensor.shape(), Ort.carrier(tensor.type()));
    }

    private static Map<String, Tensor> copyOut(OrtSession.Result result) throws OrtException {
        Map<String, Tensor> outputs = new LinkedHashMap<>();
        long leftBytes = Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);
        for (Map.Entry<String, OnnxValue> output : result) {
            OnnxTensor value = (OnnxTensor) output.getValue();
            DataType type = Ort.type(value.getInfo());
            long[] shape = value.getInfo().getShape();
            long sizeBytes = type.sizeBytes(shape);
            // An output's size may follow its input's, and a record must not be able to exhaust the heap with it.
            leftBytes -= sizeBytes;
            if (leftBytes < 0) {
                throw new RecordException(
                        FailureKind.TOO_LARGE,
                        "the output '" + output.getKey() + "' has " + sizeBytes + " bytes, too many for the heap");
            }
            outputs.put(
                    output.getKey(),
                    sizeBytes == 0
                            ? Tensor.zeros(type, shape)
                            : type == DataType.STRING
                                    ? RuntimeStrings.copyOut(value)
                                    : Tensor.wrap(type, value.getByteBuffer(), shape));
        }
        return outputs;
    }

    private static void useCuda(OrtSession.SessionOptions settings, int deviceIndex) {
        try (OrtCUDAProviderOptions cuda = new OrtCUDAProviderOptions(deviceIndex)) {
            // TF32 keeps ten bits of each factor, and its error of 1e-3 is far past that of any rewrite.
            cuda.add("use_tf32", "0");
            settings.addCUDA(cuda);
        } catch (OrtException e) {
            throw new ModelException(
                    "CUDA device " + deviceIndex + " cannot be used; it needs a GPU, CUDA with cuDNN, and Millrace"
                            + " built with `mvn package -Pcuda`: " + Ort.message(e),
                    e);
        }
    }
}
