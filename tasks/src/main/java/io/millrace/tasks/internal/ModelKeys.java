package io.millrace.tasks.internal;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Scope;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** The keys that say where the model is and how it is loaded, which every task has. */
public final class ModelKeys {
    private static final ModelSettings DEFAULT = ModelSettings.of("model");

    static final Setting<String> MODEL = Setting.required(
            "model",
            ValueType.LOCATION,
            "A model's file or folder, an `https://` URL, `hf://owner/repo/path[@revision]`, a Flink file-system URI,"
                    + " or a folder of numbered engine files to watch.");
    static final Setting<Integer> THREADS = Setting.withDefault(
            "engine.threads",
            ValueType.wholeNumber(1),
            DEFAULT.options().threads(),
            "The threads of one loaded model. More slots give more throughput than more threads.");
    static final Setting<Scope> SCOPE = Setting.withDefault(
            "engine.scope",
            ValueType.oneOf(Scope.class),
            "slot",
            "Who shares one loaded copy of the model. `task-manager` saves memory.");
    static final Setting<Duration> REFRESH = Setting.withDefault(
            "engine.refresh",
            ValueType.POSITIVE_DURATION,
            DEFAULT.refresh().toSeconds() + "s",
            "How often a folder of numbered engine files is checked for a new version.");
    static final Setting<Duration> TIMEOUT = Setting.withDefault(
            "engine.timeout",
            ValueType.POSITIVE_DURATION,
            DEFAULT.options().timeout().toSeconds() + "s",
            "A record that takes longer to decode and run is stopped, and becomes a `timeout` dead letter.");
    static final Setting<EngineOptions.Optimize> OPTIMIZE = Setting.withDefault(
            "engine.optimize",
            ValueType.oneOf(EngineOptions.Optimize.class),
            "exact",
            "Whether the graph is rewritten at load to do less arithmetic for the same answer.");
    static final Setting<String> DEVICE = Setting.withDefault(
            "engine.device",
            ValueType.matching("cpu, cuda or cuda:N", "cpu|cuda(:[0-9]{1,3})?"),
            "cpu",
            "Where the kernels run. CUDA needs ONNX Runtime's GPU build.");
    static final Setting<Integer> BATCH_SIZE = Setting.withDefault(
            "engine.batch.size",
            ValueType.wholeNumber(1),
            DEFAULT.options().batchSize(),
            "The most records in one run of the model. For `audio` the default is " + AudioTaskType.BATCH_SIZE
                    + ", and for `tensor` on JSON or Avro it is " + TensorTaskType.FIELDS_BATCH_SIZE + ".");
    static final Setting<Duration> BATCH_WAIT = Setting.withDefault(
            "engine.batch.wait",
            ValueType.DURATION,
            DEFAULT.batchWait().toMillis() + "ms",
            "How long a record may wait for its batch to fill. For `audio` the default is "
                    + AudioTaskType.BATCH_WAIT_MS + "ms.");
    static final Setting<Long> RECORD_SIZE = Setting.withDefault(
            "limits.record-size",
            ValueType.SIZE_BYTES,
            (Limits.DEFAULT.maxRecordBytes() >> 20) + "mb",
            "The largest record value.");
    static final Setting<Integer> PIXELS = Setting.withDefault(
            "limits.pixels",
            ValueType.wholeNumber(1),
            Limits.DEFAULT.maxPixels(),
            "The largest picture, as width times height.");
    static final Setting<Long> TENSOR_SIZE = Setting.withDefault(
            "limits.tensor-size",
            ValueType.SIZE_BYTES,
            (Limits.DEFAULT.maxTensorBytes() >> 20) + "mb",
            "The largest tensor or unpacked `.npz`, and the most that a record may make a model's inner tensors take.");
    static final Setting<Integer> NESTING = Setting.withDefault(
            "limits.nesting",
            ValueType.wholeNumber(1),
            Limits.DEFAULT.maxNesting(),
            "The deepest nesting in a record or a model.");

    static final List<Setting<?>> ALL = List.of(
            MODEL,
            THREADS,
            SCOPE,
            REFRESH,
            TIMEOUT,
            OPTIMIZE,
            DEVICE,
            BATCH_SIZE,
            BATCH_WAIT,
            RECORD_SIZE,
            PIXELS,
            TENSOR_SIZE,
            NESTING);

    private ModelKeys() {}

    static ModelSettings model(Settings settings) {
        String[] device = settings.get(DEVICE).toUpperCase(Locale.ROOT).split(":");
        EngineOptions options = EngineOptions.DEFAULT
                .withThreads(settings.get(THREADS))
                .withTimeout(settings.get(TIMEOUT))
                .withOptimize(settings.get(OPTIMIZE))
                .withDevice(
                        EngineOptions.Device.valueOf(device[0]), device.length > 1 ? Integer.parseInt(device[1]) : 0)
                .withBatchSize(settings.get(BATCH_SIZE));
        return ModelSettings.of(settings.get(MODEL))
                .withOptions(options)
                .withLimits(limits(settings))
                .withScope(settings.get(SCOPE))
                .withRefresh(settings.get(REFRESH))
                .withBatchWait(settings.get(BATCH_WAIT));
    }

    public static Limits limits(Settings settings) {
        return new Limits(
                settings.get(RECORD_SIZE), settings.get(PIXELS), settings.get(TENSOR_SIZE), settings.get(NESTING));
    }
}
