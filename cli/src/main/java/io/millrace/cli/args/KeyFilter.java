package io.millrace.cli.args;

import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Option;

/** Chooses records by their keys. */
public final class KeyFilter {
    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Only this key, such as a camera's name. May be repeated.")
    private Set<String> keys = new HashSet<>();

    public boolean takes(String key) {
        return keys.isEmpty() || keys.contains(key);
    }
}
