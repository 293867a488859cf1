package io.millrace.cli.args;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Job keys from the command line. */
public final class Overrides {
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            converter = Pair.class,
            description = "Sets any job key, such as detect.min-score=0.5.")
    private List<String> pairs = new ArrayList<>();

    public List<String> pairs() {
        return pairs;
    }

    /** Makes a missing {@code =} a wrong call. */
    static final class Pair implements CommandLine.ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.contains("=")) {
                throw new TypeConversionException("it takes key=value, such as engine.threads=2");
            }
            return text;
        }
    }
}
