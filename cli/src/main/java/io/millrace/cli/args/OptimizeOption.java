package io.millrace.cli.args;

import io.millrace.engine.EngineOptions.Optimize;
import picocli.CommandLine.Option;

/** Whether a command runs the model with the speed rewrites. */
public final class OptimizeOption {
    @Option(
            names = "--optimize",
            paramLabel = "exact|none",
            description = "With none, Millrace's own rewrites are left out.")
    private Optimize level = Optimize.EXACT;

    public Optimize level() {
        return level;
    }
}
