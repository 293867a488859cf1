package io.millrace.jobs.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LivenessTest {
    @Test
    void timeWithoutABrokerIsNoSignOfLife() {
        Properties consumer = new Properties();
        consumer.setProperty("session.timeout.ms", "0");
        long outageMs = GroupLease.expiry(consumer).toMillis() + 500;
        CompletableFuture<Void> brokerIsBack =
                new CompletableFuture<Void>().completeOnTimeout(null, outageMs, TimeUnit.MILLISECONDS);
        AtomicInteger answers = new AtomicInteger();

        boolean alive = new Liveness(null, consumer).lasts(() -> {
            brokerIsBack.join();
            return answers.incrementAndGet() == 1;
        });

        assertThat(alive).isFalse();
    }
}
