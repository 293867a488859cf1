package io.millrace.engine.task;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.task.FailureStreak;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task with its models loaded. It serves one thread at a time.
 *
 * <pre>{@code
 * try (Predictor<Detections> detector = Predictor.open(DetectTask.builder().build(), Model.read("yolov8n.onnx"))) {
 *     Detections found = detector.predict(Files.readAllBytes(photo));
 * }
 * }</pre>
 */
public final class Predictor<R> implements AutoCloseable {
    private final Leases leases;
    private final Task.Handler<R> handler;
    private final String modelId;
    private final Limits limits;
    private final long maxInnerBytes;
    private final Duration timeout;
    private final FailureStreak streak;

    private Predictor(Task.Handler<R> handler, TaskContext context, Leases leases) {
        this.leases = leases;
        this.handler = handler;
        this.modelId = context.model().id();
        this.limits = context.limits();
        this.maxInnerBytes = leases.maxInnerBytes(context);
        this.timeout = context.options().timeout();
        this.streak = new FailureStreak(leases, timeout);
    }

    public static <R> Predictor<R> open(Task<R> task, Model model) {
        return open(task, model, EngineOptions.DEFAULT, Limits.DEFAULT);
    }

    /** Loads the task's models, or throws a {@link ModelException}. */
    public static <R> Predictor<R> open(Task<R> task, Model model, EngineOptions options, Limits limits) {
        Leases leases = new Leases(Leases.EngineProvider.UNSHARED);
        return open(task, leases.context(model, location -> Model.read(location, limits), options, limits), leases);
    }

    /**
     * Opens a task in a context of the leases, which the predictor then owns.
     *
     * @hidden
     */
    @Internal
    public static <R> Predictor<R> open(Task<R> task, TaskContext context, Leases leases) {
        try {
            return new Predictor<>(task.open(context), context, leases);
        } catch (RuntimeException | Error e) {
            leases.close();
            throw e;
        }
    }

    /** The {@link Model#id} of the main model. */
    public String modelId() {
        return modelId;
    }

    /** The answer for one record, or a {@link RecordException}. */
    public R predict(byte @Nullable [] record) {
        return predictAll(Collections.singletonList(record)).get(0).answerOrThrow();
    }

    /**
     * What becomes of each record, in their order. A bad record fails alone.
     *
     * @throws ModelException if the model or the machine has stopped working
     */
    public List<Outcome<R>> predictAll(List<byte @Nullable []> records) {
        List<Supplier<byte @Nullable []>> supplied = new ArrayList<>();
        records.forEach(record -> supplied.add(() -> record));
        return predictSupplied(supplied);
    }

    /**
     * The same, for records that are got only in their turn. A supplier may throw a {@link RecordException}.
     *
     * @hidden
     */
    @Internal
    public List<Outcome<R>> predictSupplied(List<Supplier<byte @Nullable []>> records) {
        return complete(records, record -> handler.prepare(limits.check(record.get())));
    }

    /** The answer of a {@code FieldsTask} for a record's fields, or a {@link RecordException}. */
    public R predictFields(Map<String, ?> fields) {
        return predictFields(List.of(fields), record -> record).get(0).answerOrThrow();
    }

    /**
     * Like {@link #predictAll}, for the fields of any records.
     *
     * @param fields may throw a {@link RecordException}
     * @throws IllegalStateException if the task is not a {@code FieldsTask}
     */
    public <T> List<Outcome<R>> predictFields(List<T> records, Function<T, Map<String, ?>> fields) {
        if (!(handler instanceof FieldsHandler<R> filling)) {
            throw new IllegalStateException("only a FieldsTask takes a record's fields");
        }
        return complete(records, record -> filling.prepareFields(fields.apply(record)));
    }

    /** The answer of a {@link PictureTask} for a decoded picture, or a {@link RecordException}. */
    public R predictPicture(Picture picture) {
        return predictPictures(List.of(picture)).get(0).answerOrThrow();
    }

    /**
     * Like {@link #predictAll}, for pictures that are decoded already, such as a video's frames.
     *
     * @throws IllegalStateException if the task is not a {@link PictureTask}
     */
    public List<Outcome<R>> predictPictures(List<Picture> pictures) {
        if (!(handler instanceof DecodingHandler<R> decoding)) {
            throw new IllegalStateException("only a PictureTask takes decoded pictures");
        }
        return complete(pictures, decoding.pictures()::prepare);
    }

    private <T> List<Outcome<R>> complete(List<T> inputs, Function<T, Step<R>> prepare) {
        List<PendingRecord<R>> all = inputs.stream()
                .map(input -> new PendingRecord<>(() -> prepare.apply(input), timeout))
                .toList();
        for (PendingRecord<R> first : all) {
            for (Engine engine = first.engine(); engine != null; engine = first.engine()) {
                Engine next = engine;
                run(next, all.stream().filter(record -> record.engine() == next).toList());
            }
        }
        List<Outcome<R>> outcomes = all.stream().map(PendingRecord::outcome).toList();
        outcomes.forEach(outcome -> streak.observe(outcome.failure()));
        return outcomes;
    }

    @Override
    public void close() {
        leases.close();
    }

    private void run(Engine engine, List<PendingRecord<R>> waiting) {
        List<Map<String, Tensor>> inputs =
                waiting.stream().flatMap(record -> record.inputs().stream()).toList();
        long spentNanos =
                waiting.stream().mapToLong(PendingRecord::totalNanos).max().orElse(0);
        long startNanos = System.nanoTime();
        List<Map<String, Tensor>> outputs;
        try {
            // A picture's tensor has the size that the task was set up for, whatever the record holds.
            if (!(handler instanceof DecodingHandler)) {
                inputs.forEach(input -> engine.checkInnerTensors(input, maxInnerBytes));
            }
            outputs = engine.runAll(inputs, timeout.minusNanos(spentNanos), maxInnerBytes);
        } catch (RecordException e) {
            if (waiting.size() == 1) {
                waiting.get(0).fail(e, System.nanoTime() - startNanos);
            } else {
                waiting.forEach(record -> run(engine, List.of(record)));
            }
            return;
        }
        long runNanos = System.nanoTime() - startNanos;
        int taken = 0;
        for (PendingRecord<R> record : waiting) {
            int count = record.inputs().size();
            record.resume(outputs.subList(taken, taken + count), runNanos);
            taken += count;
        }
    }
}
