package io.millrace.cli.tail;

import io.millrace.cli.args.JobArgument;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.FailureKind;
import io.millrace.jobs.internal.kafka.DeadLetterReplay;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "replay",
        description = {
            "Sends a job's dead letters back to their inputs, each once, with their original timestamps.",
            "Mend the cause first. A record that fails again is a new dead letter."
        },
        footer = {"  millrace replay config/detect.yaml", "  millrace replay config/detect.yaml --kind timeout"})
public final class ReplayCommand implements Callable<Integer> {
    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Option(
            names = "--kind",
            paramLabel = "K",
            split = ",",
            converter = KindConverter.class,
            description = "Only dead letters of this kind. The others wait for a later replay.")
    private Set<FailureKind> kinds = new HashSet<>();

    @Option(
            names = "--old",
            paramLabel = "send|skip",
            description =
                    "What to do with letters, of every kind, so old that Kafka would have forgotten their replay.")
    private DeadLetterReplay.OldLetters old = DeadLetterReplay.OldLetters.REFUSE;

    @Override
    public Integer call() {
        Map<DeadLetterReplay.Outcome, Long> counts = DeadLetterReplay.run(
                jobFile.read().underFormerName(name -> false).kafka(),
                kinds.isEmpty() ? Set.of(FailureKind.values()) : kinds,
                old);
        Terminal.note("Sent " + counts.getOrDefault(DeadLetterReplay.Outcome.SENT, 0L) + " dead letters back.");
        counts.forEach((outcome, count) ->
                whyLeftOut(outcome).ifPresent(reason -> Terminal.note("Left out " + count + " " + reason + ".")));
        return 0;
    }

    private static Optional<String> whyLeftOut(DeadLetterReplay.Outcome outcome) {
        return switch (outcome) {
            case SENT -> Optional.empty();
            case VALUE_DROPPED -> Optional.of("whose value was dropped");
            case FOREIGN -> Optional.of("of other jobs or inputs");
            case TOO_LARGE -> Optional.of("that their input's max.message.bytes does not take");
        };
    }

    static final class KindConverter implements ITypeConverter<FailureKind> {
        @Override
        public FailureKind convert(String typed) {
            return Stream.of(FailureKind.values())
                    .filter(kind -> kind.label().equals(typed))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException("the kinds are "
                            + Stream.of(FailureKind.values())
                                    .map(FailureKind::label)
                                    .collect(Collectors.joining(", "))));
        }
    }
}
