package io.millrace.cli.args;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that stand for job keys, for the commands that have no job file. */
public final class TaskOptions {
    @Option(names = "--family", paramLabel = "NAME", description = "The model's family, where it cannot be recognised.")
    private @Nullable String family;

    @Option(names = "--detector", paramLabel = "M", description = "The face detector in front of a head-pose model.")
    private @Nullable String detector;

    @Option(names = "--detector-family", paramLabel = "NAME", description = "The face detector's family.")
    private @Nullable String detectorFamily;

    @Mixin
    private Overrides overrides = new Overrides();

    /** The given pairs, and then those of the flags, which win. */
    public List<String> pairs(List<String> defaults) {
        List<String> pairs = new ArrayList<>(defaults);
        Optional.ofNullable(family).ifPresent(name -> pairs.add("family=" + name));
        Optional.ofNullable(detector).ifPresent(location -> pairs.add("detector=" + location));
        Optional.ofNullable(detectorFamily).ifPresent(name -> pairs.add("detector-family=" + name));
        pairs.addAll(overrides.pairs());
        return pairs;
    }
}
