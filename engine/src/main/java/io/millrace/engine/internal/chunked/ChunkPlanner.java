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

/** Finds the cheapest way to stream a model. None is used before it has given the whole graph's answer once. */
public final class ChunkPlanner {
    /** A long chunk is run in pieces, so that no value in the graph grows far past this. */
    private static final long PIECE_BYTES = 4 << 20;

    private static final long MAX_HELD_BYTES = 16 << 20;
    private static final long MAX_MEASURED_BYTES = 16 << 20;
    private static final String ONE_LENGTH = "the graph does not run on inputs of any length";

    private final TaskContext context;
    private final Leases leases;

    private ChunkPlanner(TaskContext context, Leases leases) {
        this.context = context;
        this.leases = leases;
    }

    /** Loads the context's model. The leases are that context's, and end up with the streamer's engine alone. */
    public static ChunkedModel open(TaskContext context, Leases leases, TensorRoles wiring) {
        ChunkPlanner planner = new ChunkPlanner(context, leases);
        return wiring.state().isEmpty()
                ? planner.derived(wiring.withSettingsFixed(context.model()))
                : planner.carried(wiring);
    }

    private ChunkedModel carried(TensorRoles wiring) {
        Engine engine = load(context.model(), context.options());
        return new ChunkedModel(
                ChunkSignature.declared(wiring.input(), wiring.isBatched(context.model())),
                new ExplicitState(wiring, engine, context.limits().maxTensorBytes()));
    }

    private ChunkedModel derived(Model model) {
        Optional<Trace> traced = Trace.of(model.graph());
        if (traced.isEmpty()) {
            return heldAsDeclared(
                    model, ChunkSignature.declared(model.inputs().get(0), true).ofAnyLength(), ONE_LENGTH);
        }
        Trace trace = traced.get();
        ChunkedModel streamer = stepped(model, trace);
        int declared = declaredSteps(model, streamer.signature());
        if (declared < 1) {
            return streamer;
        }
        // A fixed length may be written into the graph too, as into a crop or a resize. Nothing shows whether a held
        // graph is right at other lengths, so it takes only its own.
        if (streamer.description().way() != Streaming.Way.HOLD) {
            try (Session whole = Session.open(model.graph(), EngineOptions.DEFAULT)) {
                if (EquivalenceCheck.holdsAt(streamer, whole::run, declared)) {
                    return streamer;
                }
            }
        }
        return heldAsDeclared(model, streamer.signature(), reasonToHold(trace, ONE_LENGTH));
    }

    private ChunkedModel stepped(Model model, Trace trace) {
        String obstacle = "the derived state did not give the whole graph's answer";
        try {
            StepGraph step = StepDeriver.apply(trace);
            Engine engine = load(
                    model.rewritten("step", step.graph()), context.options().withOptimize(EngineOptions.Optimize.NONE));
            ChunkedModel streamer = new ChunkedModel(
                    ChunkSignature.of(trace), new DerivedState(step, engine, trace.stepsWithin(PIECE_BYTES)));
            if (EquivalenceCheck.holds(streamer, trace.exampleInput(), trace.exampleOutputs())) {
                return streamer;
            }
        } catch (NotStreamableException e) {
            obstacle = String.valueOf(e.getMessage());
        } catch (RuntimeException e) {
            obstacle = PassFailure.report("deriving its state", e);
        }
        return withoutState(model, trace, obstacle);
    }

    private ChunkedModel withoutState(Model source, Trace trace, String obstacle) {
        ChunkSignature ports = ChunkSignature.of(trace);
        Model model = source.rewritten("any length", trace.graph().withInputs(List.of(ports.input())));
        Engine engine = load(model, context.options());
        return recomputed(trace, engine, obstacle).orElseGet(() -> {
            int limit = (int) Math.min(
                    MAX_HELD_BYTES / ports.stepBytes(),
                    trace.stepsWithin(context.limits().maxTensorBytes()));
            String reason = reasonToHold(trace, obstacle + ", and the graph's reach has no bound");
            return new ChunkedModel(ports, new BufferUntilEnd(ports, engine, limit, reason));
        });
    }

    private static Optional<ChunkedModel> recomputed(Trace trace, Engine engine, String obstacle) {
        ChunkSignature ports = ChunkSignature.of(trace);
        if (trace.unboundedNode().isPresent()
                || ports.outputAxes().size() < trace.graph().outputs().size()) {
            return Optional.empty();
        }
        int firstSteps = 2 * trace.exampleInput().length(ports.timeAxis());
        return ReceptiveField.measure(ports, engine, firstSteps, trace.stepsWithin(MAX_MEASURED_BYTES))
                .flatMap(reach -> {
                    int steps = 4 * (reach.behind() + reach.ahead() + reach.shortest()) * reach.period();
                    int maxSteps = Math.max(steps, trace.stepsWithin(PIECE_BYTES));
                    ChunkedModel streamer =
                            new ChunkedModel(ports, new RecomputedContext(ports, engine, reach, maxSteps, obstacle));
                    // Padding may follow the length's remainder, and then no frame is known before the end.
                    return EquivalenceCheck.holdsAt(streamer, engine::run, steps, steps + 1, steps + reach.period() - 1)
                            ? Optional.of(streamer)
                            : Optional.empty();
                });
    }

    private ChunkedModel heldAsDeclared(Model model, ChunkSignature ports, String reason) {
        int declared = declaredSteps(model, ports);
        int limit = declared > 0 ? declared : (int) (MAX_HELD_BYTES / ports.stepBytes());
        return new ChunkedModel(ports, new BufferUntilEnd(ports, load(model, context.options()), limit, reason));
    }

    /** Lets go of the engine of the way that was tried before, and loads the next. */
    private Engine load(Model model, EngineOptions options) {
        leases.close();
        return context.load(model, options.withBatchSize(1));
    }

    private static String reasonToHold(Trace trace, String otherwise) {
        return trace.unboundedNode().map(node -> node + " needs all of it").orElse(otherwise);
    }

    /** The length that the exporter fixed, or -1. */
    private static int declaredSteps(Model model, ChunkSignature ports) {
        TensorSpec input = model.inputs().get(0);
        return input.rank() < 1 ? -1 : (int) input.shape()[ports.timeAxis()];
    }
}
