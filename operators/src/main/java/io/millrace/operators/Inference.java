package io.millrace.operators;

import io.millrace.engine.Failure;
import io.millrace.engine.Internal;
import io.millrace.engine.ModelException;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.engine.video.VideoOptions;
import io.millrace.operators.internal.ClipFunction;
import io.millrace.operators.internal.ModelHandle;
import io.millrace.operators.internal.RecordInput;
import io.millrace.operators.internal.RecordTypeFactory;
import io.millrace.operators.internal.RedactedTask;
import io.millrace.operators.internal.TensorType;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task's model on a stream of the user's own records.
 *
 * <pre>{@code
 * DataStream<Prediction<Frame, Detections>> found =
 *         Inference.of("yolov8n.onnx", DetectTask.builder().minScore(0.4).build())
 *                 .applyTo(frames, Frame::jpeg);
 * }</pre>
 *
 * <p>The client compiles the model and tries the task on it, so a mistake shows before the job is submitted. The engine
 * file travels in Flink's distributed cache, and is loaded once per task slot.
 *
 * @param <R> the task's answer
 */
public final class Inference<R> {
    private final ModelSettings settings;
    private final Task<R> task;
    private final Map<String, String> otherModels;

    private Inference(ModelSettings settings, Task<R> task) {
        this.settings = settings;
        RedactedTask<R> redacted = RedactedTask.of(task);
        this.task = redacted.task();
        this.otherModels = redacted.otherModels();
    }

    /** A task on the model at a location that {@link ModelSettings#of} takes. */
    public static <R> Inference<R> of(String model, Task<R> task) {
        return of(ModelSettings.of(model), task);
    }

    public static <R> Inference<R> of(ModelSettings model, Task<R> task) {
        return new Inference<>(model, task);
    }

    /**
     * Gives one prediction for each record, in order: through a map, or through an operator that collects batches if
     * the batch size is above 1.
     *
     * @throws ModelException if the model cannot be read, or does not suit the task
     */
    public <T> SingleOutputStreamOperator<Prediction<T, R>> applyTo(DataStream<T> records, BytesOf<T> bytes) {
        return apply(records, mapFunction(records, bytes), null);
    }

    /**
     * The same, with batches that hold about a megabyte at most.
     *
     * @param held the bytes that a record keeps in memory; it must be quick, and must not throw
     * @hidden
     */
    @Internal
    public <T> SingleOutputStreamOperator<Prediction<T, R>> applyTo(
            DataStream<T> records, BytesOf<T> bytes, BytesOf<T> held) {
        return apply(records, mapFunction(records, bytes), held);
    }

    /**
     * Like {@link #applyTo(DataStream, BytesOf)}, for a {@link FieldsTask} on each record's fields.
     *
     * @throws IllegalStateException if the task is another
     */
    public <T> SingleOutputStreamOperator<Prediction<T, R>> applyToFields(DataStream<T> records, FieldsOf<T> fields) {
        if (!(task instanceof FieldsTask)) {
            throw new IllegalStateException(
                    "only a FieldsTask takes a record's fields, and " + task.getClass() + " is none");
        }
        FieldsOf<T> cleaned = FlinkRuntime.clean(records.getExecutionEnvironment(), fields);
        return apply(records, function(records, new RecordInput.Fields<>(cleaned)), null);
    }

    private <T> SingleOutputStreamOperator<Prediction<T, R>> apply(
            DataStream<T> records, InferenceFunction<T, R> function, @Nullable BytesOf<T> held) {
        String name = "Millrace " + task.answerType().getSimpleName();
        int batchSize = settings.options().batchSize();
        return batchSize == 1
                ? records.map(function).name(name)
                : FlinkRuntime.chained(records.transform(
                        name, function.getProducedType(), new BatchOperator<>(function, settings, held)));
    }

    /** The rich map function itself, for the given stream or another of its type in the same job. */
    public <T> InferenceFunction<T, R> mapFunction(DataStream<T> records, BytesOf<T> bytes) {
        return function(records, new RecordInput.Bytes<>(FlinkRuntime.clean(records.getExecutionEnvironment(), bytes)));
    }

    private <T> InferenceFunction<T, R> function(DataStream<T> records, RecordInput<T> input) {
        StreamExecutionEnvironment env = records.getExecutionEnvironment();
        ModelHandle handle = ModelHandle.ship(
                settings,
                otherModels,
                (context, leases) -> Predictor.open(task, context, leases),
                ModelHandle.cacheOf(env));
        return new InferenceFunction<>(handle, task, input, predictionType(records.getType(), AnswerTypes.of(task)));
    }

    /** Like the next method, at five frames a second. */
    public <T> SingleOutputStreamOperator<Prediction<ClipFrame<T>, R>> applyToClips(
            DataStream<T> clips, BytesOf<T> bytes, TimestampOf<T> start) {
        return applyToClips(clips, bytes, start, VideoOptions.DEFAULT);
    }

    /**
     * Runs a picture task on video clips, which needs {@code millrace-video} on the class path. A clip gives one
     * prediction for each frame that is taken, in order and with that frame's time as its Flink timestamp; or one
     * failure, never both. The timeout is for a whole clip, and the batch size counts its frames.
     *
     * @param start the capture time of a clip's first frame
     * @throws ModelException if the model cannot be read, or does not suit the task
     * @throws IllegalStateException if the task is not a {@link PictureTask}, or the library is missing
     */
    public <T> SingleOutputStreamOperator<Prediction<ClipFrame<T>, R>> applyToClips(
            DataStream<T> clips, BytesOf<T> bytes, TimestampOf<T> start, VideoOptions video) {
        if (!(task instanceof PictureTask<R> pictures)) {
            throw new IllegalStateException("only a PictureTask runs on video, and " + task.getClass() + " is none");
        }
        StreamExecutionEnvironment env = clips.getExecutionEnvironment();
        ModelHandle handle =
                ModelHandle.ship(settings, otherModels, ClipFunction.opener(pictures, video), ModelHandle.cacheOf(env));
        return clips.flatMap(
                        new ClipFunction<>(handle, pictures, video, env.clean(bytes), env.clean(start)),
                        predictionType(ClipFrame.type(clips.getType()), AnswerTypes.of(task)))
                .name("Millrace " + task.answerType().getSimpleName() + " of frames");
    }

    /** Flink's type of a prediction, for a function that maps its record to another. */
    public static <T, R> TypeInformation<Prediction<T, R>> predictionType(
            TypeInformation<T> recordType, Class<R> answerType) {
        TensorType.register();
        RecordTypeFactory.register(answerType);
        return predictionType(recordType, TypeInformation.of(answerType));
    }

    /** The same for a task's answer, whose class may not give its whole type. */
    public static <T, R> TypeInformation<Prediction<T, R>> predictionType(TypeInformation<T> recordType, Task<R> task) {
        return predictionType(recordType, AnswerTypes.of(task));
    }

    @SuppressWarnings("unchecked")
    private static <T, R> TypeInformation<Prediction<T, R>> predictionType(
            TypeInformation<T> recordType, TypeInformation<R> answerType) {
        Map<String, TypeInformation<?>> fields = Map.of(
                "record",
                recordType,
                "model",
                Types.STRING,
                "answer",
                answerType,
                "failure",
                TypeInformation.of(Failure.class));
        return Types.POJO((Class<Prediction<T, R>>) (Class<?>) Prediction.class, fields);
    }
}
