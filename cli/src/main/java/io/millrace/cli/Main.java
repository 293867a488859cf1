package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.ErrorMessages;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.demo.DemoCommand;
import io.millrace.cli.feed.FeedCommand;
import io.millrace.cli.model.BenchCommand;
import io.millrace.cli.model.CompileCommand;
import io.millrace.cli.model.InferCommand;
import io.millrace.cli.model.InspectCommand;
import io.millrace.cli.predict.PredictCommand;
import io.millrace.cli.run.KafkaCommand;
import io.millrace.cli.run.RunCommand;
import io.millrace.cli.tail.ReplayCommand;
import io.millrace.cli.tail.TailCommand;
import io.millrace.cli.track.TrackCommand;
import io.millrace.cli.watch.WatchCommand;
import io.millrace.engine.internal.source.Cache;
import io.millrace.engine.internal.support.Spelling;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Parses the command line, and turns an expected failure into a line or two and an exit status. */
@Command(
        name = "millrace",
        description = "Runs neural models inside Apache Flink jobs, between Kafka topics.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        usageHelpAutoWidth = false,
        usageHelpWidth = 110,
        footerHeading = "%nExamples:%n",
        footer = {
            "  millrace demo",
            "  millrace predict detect --model yolov8n.onnx photo.jpg",
            "  millrace run config/detect.yaml",
            "  source <(millrace completion)"
        },
        subcommands = {
            DemoCommand.class,
            KafkaCommand.class,
            RunCommand.class,
            FeedCommand.class,
            TailCommand.class,
            WatchCommand.class,
            ReplayCommand.class,
            PredictCommand.class,
            TrackCommand.class,
            CompileCommand.class,
            InspectCommand.class,
            InferCommand.class,
            BenchCommand.class
        })
public final class Main {
    private static final int FAILURE = 1;
    private static final int WRONG_CALL = 2;

    private boolean verbose;

    private Main() {}

    public static void main(String[] args) {
        // Flink and Kafka change the case of names, and format file names, in the default locale.
        Locale.setDefault(Locale.ROOT);
        if (System.getProperty(Cache.SHARED_TMPDIR) != null) {
            ownTheTemporaryFolder();
        }
        System.exit(run(args));
    }

    private static void ownTheTemporaryFolder() {
        try {
            ProcessFolder folder = new ProcessFolder(Path.of(System.getProperty("java.io.tmpdir")));
            Runtime.getRuntime().addShutdownHook(new Thread(folder::close));
        } catch (IOException e) {
            Terminal.note("millrace: warning: temporary files may be left behind: " + ErrorMessages.describe(e));
        }
    }

    static int run(String... args) {
        Terminal.showDownloads();
        Main main = new Main();
        CommandLine line = new CommandLine(main)
                .addSubcommand("completion", new AutoComplete.GenerateCompletion())
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A file may be named @2x.png.
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((error, all) -> wrongCall(error))
                .setExecutionExceptionHandler((error, command, parsed) -> main.report(error));
        requireNonNull(line.getSubcommands().get("completion"))
                .getCommandSpec()
                .usageMessage()
                .description("Prints the completion script for bash and zsh.");
        try {
            return line.execute(args);
        } catch (OutOfMemoryError e) {
            return main.report(new CommandFailure("out of memory; give Java more, as in JAVA_OPTS=-Xmx4g", e));
        }
    }

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            description = "Show the logs of Flink and Kafka, and stack traces.")
    void verbose(boolean on) {
        verbose = on;
        Configurator.setAllLevels("", Level.INFO);
    }

    private static int wrongCall(ParameterException error) {
        Optional<String> meant = error instanceof CommandLine.UnmatchedArgumentException unmatched
                ? unmatched.getUnmatched().stream()
                        .findFirst()
                        .flatMap(typed -> suggestion(typed, error.getCommandLine()))
                : Optional.empty();
        Terminal.note("millrace: " + ErrorMessages.withoutSecrets(String.valueOf(error.getMessage()))
                + meant.map(name -> "; did you mean " + name + "?").orElse(""));
        Terminal.note("See `" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
        return WRONG_CALL;
    }

    /** Picocli's own suggestions need only two letters in common. */
    private static Optional<String> suggestion(String typed, CommandLine command) {
        if (!typed.startsWith("--")) {
            return Spelling.suggest(typed, command.getSubcommands().keySet());
        }
        List<String> options = command.getCommandSpec().optionsMap().keySet().stream()
                .filter(name -> name.startsWith("--"))
                .map(name -> name.substring(2))
                .toList();
        return Spelling.suggest(typed.substring(2).split("=", 2)[0], options).map(name -> "--" + name);
    }

    private int report(Exception error) {
        Terminal.note("millrace: " + ErrorMessages.describe(error));
        if (verbose) {
            error.printStackTrace(System.err);
        }
        return FAILURE;
    }

    /** The version of the jar, and of what it is built on. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "millrace " + Objects.toString(Main.class.getPackage().getImplementationVersion(), "unpackaged")
                        + " (Flink " + Configuration.class.getPackage().getImplementationVersion() + ", Java "
                        + Runtime.version().feature() + ")"
            };
        }
    }
}
