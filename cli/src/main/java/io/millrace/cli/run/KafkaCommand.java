package io.millrace.cli.run;

import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.local.LocalKafka;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "kafka",
        description = "Runs a real single-node Kafka broker on loopback, until Ctrl-C.",
        footer = "  millrace kafka --port 9092 --data ./broker")
public final class KafkaCommand implements Runnable {
    @Option(names = "--port", paramLabel = "P", description = "The port (default: ${DEFAULT-VALUE}).")
    private int port = 9092;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Keep the topics here. Without it, they go when the broker stops.")
    private @Nullable Path data;

    @Override
    public void run() {
        LocalKafka.Builder builder = LocalKafka.builder().port(port);
        try (Interruption interruption = new Interruption();
                LocalKafka kafka = (data == null ? builder : builder.dataFolder(data)).start()) {
            Terminal.result("Kafka is ready on " + kafka.bootstrapServers());
            Terminal.note((data == null
                            ? "Its topics are temporary; --data DIR keeps them."
                            : "Its topics are in " + data + ".")
                    + " Ctrl-C stops it.");
            interruption.requested().join();
        }
    }
}
