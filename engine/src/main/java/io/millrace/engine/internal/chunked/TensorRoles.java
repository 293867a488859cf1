package io.millrace.engine.internal.chunked;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The role of each of a model's inputs and outputs in chunked inference.
 *
 * @param input the input that takes the chunks
 * @param output the first output that is not state
 * @param state for each state input, the output that gives its next value
 * @param firstState zeros for the state inputs, in the same order
 * @param settings inputs that are the same for every chunk: the sample rate, if the model takes it
 */
public record TensorRoles(
        TensorSpec input,
        TensorSpec output,
        SortedMap<String, String> state,
        List<Tensor> firstState,
        Map<String, Tensor> settings) {
    /**
     * Checks the user's mapping of state inputs to outputs against a model.
     *
     * @param sampleRate 0 if it is not known
     * @throws ModelException if it does not leave exactly one input for the chunks
     */
    public static TensorRoles of(Model model, Map<String, String> mapping, int sampleRate) {
        SortedMap<String, String> state = new TreeMap<>(mapping);
        List<Tensor> firstState = new ArrayList<>();
        state.forEach((input, output) -> {
            TensorSpec spec = named(model, "input", model.inputs(), input);
            named(model, "output", model.outputs(), output);
            firstState.add(Tensor.zeros(
                    spec.type(), Arrays.stream(spec.shape()).map(Math::abs).toArray()));
        });
        List<TensorSpec> others = new ArrayList<>();
        Map<String, Tensor> settings = new HashMap<>();
        for (TensorSpec spec : model.inputs()) {
            if (sampleRate > 0 && Set.of("sr", "sample_rate", "sampling_rate").contains(spec.name())) {
                settings.put(
                        spec.name(),
                        Tensor.of(new long[] {sampleRate}, spec.rank() == 1 ? new long[] {1} : new long[0])
                                .cast(spec.type()));
            } else if (!state.containsKey(spec.name())) {
                others.add(spec);
            }
        }
        if (others.size() != 1) {
            throw model.refusal(
                    "a stream feeds one input, but the model has " + others
                            + "; name those that take its own state under audio.state, or cut it with `millrace compile --from`");
        }
        TensorSpec output = model.outputs().stream()
                .filter(spec -> !state.containsValue(spec.name()))
                .findFirst()
                .orElseThrow(() -> model.refusal("every output is mapped as state, so none is left for the sound"));
        return new TensorRoles(others.get(0), output, state, firstState, settings);
    }

    /** Turns the sample-rate input of a stateless model into a constant, so that the chunks are its only input. */
    Model withSettingsFixed(Model model) {
        if (settings.isEmpty()) {
            return model;
        }
        Map<String, Tensor> constants = new LinkedHashMap<>(model.graph().constants());
        constants.putAll(settings);
        return model.rewritten(
                "sample rate " + settings.values().iterator().next().getDouble(0),
                model.graph().withInputs(List.of(input)).withConstants(constants));
    }

    /** Whether the model takes a batch of any size, which would show as a dynamic length in its state. */
    boolean isBatched(Model model) {
        return model.inputs().stream().anyMatch(spec -> state.containsKey(spec.name()) && !spec.isFixed());
    }

    /** All the inputs of one run. An empty {@code carried} means the start of an utterance. */
    public Map<String, Tensor> inputs(Tensor chunk, List<Tensor> carried) {
        Map<String, Tensor> inputs = new HashMap<>(settings);
        inputs.put(input.name(), chunk);
        Iterator<Tensor> values = (carried.isEmpty() ? firstState : carried).iterator();
        state.keySet().forEach(name -> inputs.put(name, values.next()));
        return inputs;
    }

    private static TensorSpec named(Model model, String kind, List<TensorSpec> specs, String name) {
        return specs.stream()
                .filter(spec -> spec.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        model.refusal("audio.state names the " + kind + " '" + name + "', but the model has " + specs));
    }
}
