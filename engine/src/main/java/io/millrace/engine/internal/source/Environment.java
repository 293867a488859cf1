package io.millrace.engine.internal.source;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Environment variables, of which a blank one counts as not set. */
final class Environment {
    private final Map<String, String> variables;

    Environment(Map<String, String> variables) {
        this.variables = variables;
    }

    /** The value of the first of these variables that is set. */
    Optional<String> get(String... names) {
        return Arrays.stream(names)
                .map(name -> variables.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    boolean isOn(String name) {
        return get(name).orElse("").matches("(?i)1|on|yes|true");
    }
}
