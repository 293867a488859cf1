package io.millrace.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.testing.ScalingJob;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The manual's table of rights, on a broker with an authorizer, and with one login for the source and one for the sink. */
class LeastRightsIT {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final LocalKafka.Builder BROKER = LocalKafka.builder();

    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink().withKafka(BROKER);

    private static String address;

    private ScalingJob scaling;
    private TestJob job;

    @BeforeAll
    static void guardTheBroker() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = free.getInetAddress().getHostAddress() + ":" + free.getLocalPort();
            BROKER.listener(SecurityProtocol.SASL_PLAINTEXT, free.getLocalPort());
        }
        BROKER.property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .property("super.users", "User:ANONYMOUS")
                .property("sasl.enabled.mechanisms", "PLAIN")
                .property(
                        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                        LOGIN + "user_source=\"source\" user_sink=\"sink\";");
    }

    @BeforeEach
    void grantTheLeast(@TempDir Path folder) {
        scaling = new ScalingJob(LOCAL, folder, 1);
        job = scaling.job.with(
                "kafka.bootstrap-servers=" + address,
                "kafka.properties.security.protocol=SASL_PLAINTEXT",
                "kafka.properties.sasl.mechanism=PLAIN",
                "kafka.consumer.sasl.jaas.config=" + LOGIN + "username=\"source\" password=\"source\";",
                "kafka.producer.sasl.jaas.config=" + LOGIN + "username=\"sink\" password=\"sink\";");
        JobKafka kafka = job.job().kafka();
        allow("source", AclOperation.READ, ResourceType.TOPIC, job.input());
        allow("source", AclOperation.READ, ResourceType.GROUP, kafka.groupId());
        allow("sink", AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, kafka.transactionalIdPrefix());
        for (String topic : List.of(job.output(), job.deadLetters())) {
            allow("sink", AclOperation.WRITE, ResourceType.TOPIC, topic);
            allow("sink", AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic);
        }
    }

    @AfterEach
    void close() {
        scaling.close();
    }

    @Test
    void aJobRunsStopsAndResumesWithoutReadingItsOutput() throws Exception {
        List<String> warnings = new ArrayList<>();
        job.job().underFormerName(name -> false).kafka().checkIdentity(false);
        scaling.send(0, 1);
        JobClient first = job.define(warnings).executeAsync();
        scaling.resultsUpTo(1);
        Waiting.until("its offsets are committed", () -> scaling.groupOffset() == 1);
        String stopped = scaling.stop(first);
        scaling.send(0, 2);

        job.with(stopped).start();

        assertThat(scaling.resultsUpTo(2)).containsExactly(1, 2);
        assertThat(warnings).anyMatch(warning -> warning.contains("may not read " + job.output()));
    }

    @Test
    void anAbortedTransactionWaitsForTheRightThatItsRepairNeeds() throws Exception {
        scaling.send(0, 1);
        JobClient first = job.with(
                        "flink.execution.checkpointing.interval=10min", "flink.execution.checkpointing.min-pause=10min")
                .start();
        scaling.awaitWritten(1);
        String crashed = scaling.savepoint(first);
        scaling.cancel(first);
        String id = scaling.openTransactions().get(0);
        TransactionDescription open = scaling.broker.transaction(id).orElseThrow();
        try (FlinkKafkaInternalProducer<?, ?> asOnTimeout =
                new FlinkKafkaInternalProducer<>(job.job().kafka().clients().producer(), id)) {
            asOnTimeout.resumeTransaction(open.producerId(), (short) open.producerEpoch());
            asOnTimeout.abortTransaction();
        }

        JobClient refused =
                job.with(crashed, "flink.restart-strategy.type=none").start();
        assertThatThrownBy(() -> refused.getJobExecutionResult().get())
                .rootCause()
                .hasMessageContaining("needs Read on " + job.output());
        allow("sink", AclOperation.READ, ResourceType.TOPIC, job.output());
        job.with(crashed, "flink.restart-strategy.type=fixed-delay", "flink.restart-strategy.fixed-delay.attempts=3")
                .start();

        assertThat(scaling.resultsUpTo(1)).containsExactly(1);
    }

    private void allow(String user, AclOperation operation, ResourceType type, String name) {
        PatternType pattern = type == ResourceType.TRANSACTIONAL_ID ? PatternType.PREFIXED : PatternType.LITERAL;
        AclBinding right = new AclBinding(
                new ResourcePattern(type, name, pattern),
                new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
        scaling.broker.call(admin -> admin.createAcls(List.of(right)).all());
    }
}
