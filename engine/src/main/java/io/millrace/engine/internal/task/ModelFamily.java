package io.millrace.engine.internal.task;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A family of models that share a way to prepare their input and to read their outputs. */
public interface ModelFamily {
    /** How well a model's inputs, outputs and metadata suit a family. */
    enum Match {
        NO,
        /** The outputs can be read this way, but other models have the same ones. */
        POSSIBLE,
        CERTAIN
    }

    /** The name in job files. */
    String name();

    /** The outputs that the family reads, for messages. */
    String expects();

    Match match(Model model);

    /** The family of this name, or an {@link IllegalArgumentException} that lists the known ones. */
    static <F extends ModelFamily> F named(String name, List<F> families) {
        return families.stream()
                .filter(family -> family.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no family '" + name + "' for this task; there are " + names(families)));
    }

    /**
     * The family that was asked for, or else the one that the model certainly belongs to.
     *
     * @param setting what the user sets to name one
     * @throws ModelException if there is none, with the candidates
     */
    static <F extends ModelFamily> F choose(Model model, List<F> families, @Nullable String asked, String setting) {
        if (asked != null) {
            F family = named(asked, families);
            if (family.match(model) == Match.NO) {
                String reason = "that reads " + family.expects() + ", and the model gives " + model.outputs();
                throw certain(model, families)
                        .map(right -> model.refusal("it does not fit the family '" + family.name() + "': " + reason
                                + ". It is recognised as '" + right.name() + "', so leave out `" + setting + "`"))
                        .orElseGet(() -> misfit(model, family.name(), reason));
            }
            return family;
        }
        List<F> candidates = families.stream()
                .filter(family -> family.match(model) != Match.NO)
                .toList();
        return certain(model, candidates)
                .orElseThrow(() -> model.refusal(
                        candidates.isEmpty()
                                ? "its outputs " + model.outputs() + " suit no known family of this task: "
                                        + names(families)
                                : "its family cannot be told from its graph and metadata, and it may be of no known family. If you know it, set `"
                                        + setting + "`. Candidates: " + names(candidates)));
    }

    /** The refusal of a model whose outputs are not what its family reads. */
    static ModelException misfit(Model model, String family, String reason) {
        return model.refusal("it does not fit the family '" + family + "': " + reason
                + ". It may be of no known family; the task `tensor` gives any model's raw outputs");
    }

    /** The one family that the model certainly belongs to. */
    static <F extends ModelFamily> Optional<F> certain(Model model, List<F> families) {
        List<F> certain = families.stream()
                .filter(family -> family.match(model) == Match.CERTAIN)
                .toList();
        return certain.size() == 1 ? Optional.of(certain.get(0)) : Optional.empty();
    }

    private static String names(List<? extends ModelFamily> families) {
        return families.stream().map(ModelFamily::name).collect(Collectors.joining(", "));
    }
}
