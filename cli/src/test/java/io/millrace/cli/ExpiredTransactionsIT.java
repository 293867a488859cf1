package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.demo.Scene;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Against a broker that forgets a transactional id after seconds, as any does after a week. */
class ExpiredTransactionsIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink()
            .withKafka(LocalKafka.builder()
                    .property("transactional.id.expiration.ms", "8000")
                    .property("transaction.remove.expired.transaction.cleanup.interval.ms", "500"));

    @Test
    @Timeout(300)
    void aCleanStopIsResumedAfterItsTransactionsHaveExpired(@TempDir Path folder) throws Exception {
        String input = LOCAL.newTopic("frames");
        // With no checkpoint before it, the savepoint holds the result's transaction.
        Path job = Files.writeString(
                folder.resolve("job.yaml"),
                """
                task: detect
                model: builtin:shapes
                kafka: {bootstrap-servers: "%s", input: %s, output: found}
                flink: {execution.checkpointing.interval: 10min, execution.checkpointing.min-pause: 10min}
                """
                        .formatted(LOCAL.bootstrapServers(), input));
        LOCAL.send(input, "door", Scene.draw(0).jpeg());
        Process first = Millrace.start(folder.resolve("first"), "run", job);
        try {
            awaitTransactions(states -> states.contains(TransactionState.ONGOING) || !first.isAlive());
            first.destroy();
            assertThat(first.waitFor())
                    .as(Files.readString(folder.resolve("first")))
                    .isZero();
        } finally {
            first.destroyForcibly();
        }
        awaitTransactions(List::isEmpty);

        LOCAL.send(input, "door", Scene.draw(1).jpeg());

        Process second =
                Millrace.start(folder.resolve("second"), "run", job, "--set", "kafka.delivery-guarantee=at-least-once");
        try {
            assertThat(LOCAL.await("found", 2))
                    .extracting(result -> new String(result.value(), UTF_8).replaceAll(".*\"offset\":(\\d+).*", "$1"))
                    .containsExactly("0", "1");
        } finally {
            second.destroyForcibly();
        }
        assertThat(folder.resolve("second")).content().contains("Resuming").doesNotContain("LOST");
    }

    private static void awaitTransactions(Predicate<List<TransactionState>> condition) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", LOCAL.bootstrapServers()))) {
            while (!condition.test(admin.listTransactions().all().get().stream()
                    .map(TransactionListing::state)
                    .toList())) {
                Thread.sleep(200);
            }
        }
    }
}
