package io.millrace.jobs.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.tasks.internal.settings.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Tells a task that can split its results how large one may be. It travels in the job graph. */
public final class ResultSizeLimit implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final Properties producer;
    private transient @Nullable TopicRules rules;

    public ResultSizeLimit(Settings settings) {
        topic = JobTopics.of(settings).output();
        producer = new KafkaClients(settings).producer();
    }

    /** Asks the broker for the output topic's limit. */
    public void open() {
        try (AdminSession admin = new AdminSession(producer, Duration.ofMinutes(1))) {
            rules = OutputEncoder.rulesOf(topic, admin, producer);
        }
    }

    /** How many bytes a result's value could grow by. It is negative if the result is too large as it is. */
    public long spareBytes(OutputRecord result) {
        return requireNonNull(rules).spareBytes(OutputRouter.result(rules, result, 0));
    }
}
