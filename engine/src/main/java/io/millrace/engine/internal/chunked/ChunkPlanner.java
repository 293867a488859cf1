package io.millrace.engine.internal.chunked;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.derive.NotStreamableException;
import io.millrace.engine.internal.chunked.derive.StepDeriver;
import io.millrace.engine.internal.chunked.derive.StepGraph;
import io.millrace.engine.internal.chunked.derive.Trace;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.PassFailure;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Optional;

/**
 * Picks the cheapest exact strategy for a model. A model with explicit state gets {@link ExplicitState}. For any other,
 * {@link DerivedState} and then {@link RecomputedContext} are tried, and each must pass an {@link EquivalenceCheck}.
 * {@link BufferUntilEnd} always applies.
 */
public final class ChunkPlanner {
    /** A long chunk is run in pieces, so that no value in the graph grows far past this. */
    private static final long PIECE_BYTES = 4 << 20;

    private static final long MAX_BUFFERED_BYTES = 16 << 20;
    private static final long MAX_MEASURED_BYTES = 16 << 20;
    private static final String ONE_LENGTH = "the graph does not run on inputs of any length";

    private final TaskContext context;
    private final Leases leases;

    private ChunkPlanner(TaskContext context, Leases leases) {
        this.context = context;
        this.leases = leases;
    }

    /**
     * Loads the context's model. The leases must be that context's; afterwards they hold only the chosen strategy's
     * engine.
     */
    public static ChunkedModel open(TaskContext context, Leases leases, TensorRoles roles) {
        ChunkPlanner planner = new ChunkPlanner(context, leases);
        return roles.state().isEmpty()
                ? planner.withoutExplicitState(roles.withSettingsFixed(context.model()))
                : planner.withExplicitState(roles);
    }

    private ChunkedModel withExplicitState(TensorRoles roles) {
        Engine engine = load(context.model(), context.options());
        return new ChunkedModel(
                ChunkSignature.declared(roles.input(), roles.isBatched(context.model())),
                new ExplicitState(roles, engine, context.limits().maxTensorBytes()));
    }

    private ChunkedModel withoutExplicitState(Model model) {
        Optional<Trace> traced = Trace.of(model.graph());
        if (traced.isEmpty()) {
            return bufferedAsDeclared(
                    model, ChunkSignature.declared(model.inputs().get(0), true).ofAnyLength(), ONE_LENGTH);
        }
        Trace trace = traced.get();
        ChunkedModel chunked = withDerivedState(model, trace);
        int declared = declaredSteps(model, chunked.signature());
        if (declared < 1) {
            return chunked;
        }
        // The exporter's fixed length may also be written into a crop or a resize, so check at that length too. A
        // buffered graph has no such check, and so accepts only its declared length.
        if (chunked.description().way() != Streaming.Way.HOLD) {
            try (Session whole = Session.open(model.graph(), EngineOptions.DEFAULT)) {
                if (EquivalenceCheck.holdsAt(chunked, whole::run, declared)) {
                    return chunked;
                }
            }
        }
        return bufferedAsDeclared(model, chunked.signature(), reasonToBuffer(trace, ONE_LENGTH));
    }

    private ChunkedModel withDerivedState(Model model, Trace trace) {
        String whyNoState = "the derived state did not give the whole graph's answer";
        try {
            StepGraph step = StepDeriver.apply(trace);
            Engine engine = load(
                    model.rewritten("step", step.graph()), context.options().withOptimize(EngineOptions.Optimize.NONE));
            ChunkedModel chunked = new ChunkedModel(
                    ChunkSignature.of(trace), new DerivedState(step, engine, trace.stepsWithin(PIECE_BYTES)));
            if (EquivalenceCheck.holds(chunked, trace.exampleInput(), trace.exampleOutputs())) {
                return chunked;
            }
        } catch (NotStreamableException e) {
            whyNoState = String.valueOf(e.getMessage());
        } catch (RuntimeException e) {
            whyNoState = PassFailure.report("deriving its state", e);
        }
        return recomputedOrBuffered(model, trace, whyNoState);
    }

    private ChunkedModel recomputedOrBuffered(Model source, Trace trace, String whyNoState) {
        ChunkSignature signature = ChunkSignature.of(trace);
        Model model = source.rewritten("any length", trace.graph().withInputs(List.of(signature.input())));
        Engine engine = load(model, context.options());
        return recomputed(trace, engine, whyNoState).orElseGet(() -> {
            int limit = (int) Math.min(
                    MAX_BUFFERED_BYTES / signature.stepBytes(),
                    trace.stepsWithin(context.limits().maxTensorBytes()));
            String reason = reasonToBuffer(trace, whyNoState + ", and the graph's receptive field is unbounded");
            return new ChunkedModel(signature, new BufferUntilEnd(signature, engine, limit, reason));
        });
    }

    private static Optional<ChunkedModel> recomputed(Trace trace, Engine engine, String whyNoState) {
        ChunkSignature signature = ChunkSignature.of(trace);
        if (trace.unboundedNode().isPresent()
                || signature.outputAxes().size() < trace.graph().outputs().size()) {
            return Optional.empty();
        }
        int firstSteps = 2 * trace.exampleInput().length(signature.timeAxis());
        return ReceptiveField.measure(signature, engine, firstSteps, trace.stepsWithin(MAX_MEASURED_BYTES))
                .flatMap(field -> {
                    int steps = 4 * (field.lookBack() + field.lookAhead() + field.minPeriods()) * field.period();
                    int maxSteps = Math.max(steps, trace.stepsWithin(PIECE_BYTES));
                    ChunkedModel chunked = new ChunkedModel(
                            signature, new RecomputedContext(signature, engine, field, maxSteps, whyNoState));
                    // Padding may depend on the length modulo a stride, and then no frame is final before the end.
                    return EquivalenceCheck.holdsAt(chunked, engine::run, steps, steps + 1, steps + field.period() - 1)
                            ? Optional.of(chunked)
                            : Optional.empty();
                });
    }

    private ChunkedModel bufferedAsDeclared(Model model, ChunkSignature signature, String reason) {
        int declared = declaredSteps(model, signature);
        int limit = declared > 0 ? declared : (int) (MAX_BUFFERED_BYTES / signature.stepBytes());
        return new ChunkedModel(
                signature, new BufferUntilEnd(signature, load(model, context.options()), limit, reason));
    }

    /** Releases the engine of the strategy that was tried before, and loads the next. */
    private Engine load(Model model, EngineOptions options) {
        leases.close();
        return context.load(model, options.withBatchSize(1));
    }

    private static String reasonToBuffer(Trace trace, String otherwise) {
        return trace.unboundedNode().map(node -> node + " needs all of it").orElse(otherwise);
    }

    /** The length that the exporter fixed, or -1. */
    private static int declaredSteps(Model model, ChunkSignature signature) {
        TensorSpec input = model.inputs().get(0);
        return input.rank() < 1 ? -1 : (int) input.shape()[signature.timeAxis()];
    }
}
