package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.testing.Models;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalKafka;
import io.millrace.local.internal.ProcessCluster;
import io.millrace.tasks.internal.settings.JobException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A broker as in production: TLS, logins, and no topics on first use. */
class SecuredKafkaIT {
    private static final String SECRET = "hunter2";
    private static final String STORE_PASSWORD = "store-" + SECRET;
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final LocalKafka.Builder BROKER = LocalKafka.builder();

    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink().withKafka(BROKER).withTimeout(Duration.ofMinutes(5));

    @TempDir
    static Path keys;

    private static String address;

    @TempDir
    Path folder;

    @BeforeAll
    static void secureTheBroker() throws Exception {
        String host = InetAddress.getLoopbackAddress().getHostAddress();
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=broker",
                        "-ext",
                        "san=ip:" + host,
                        "-keystore",
                        store(),
                        "-storepass",
                        STORE_PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = host + ":" + free.getLocalPort();
            BROKER.listener(SecurityProtocol.SASL_SSL, free.getLocalPort());
        }
        BROKER.property("auto.create.topics.enable", "false")
                .property("ssl.keystore.location", store())
                .property("ssl.keystore.password", STORE_PASSWORD)
                .property("sasl.enabled.mechanisms", "PLAIN")
                .property("listener.name.sasl_ssl.plain.sasl.jaas.config", LOGIN + "user_job=\"a\\\"" + SECRET + "\";");
    }

    @Test
    void aLoginPlugInWorksWithAPasswordFromTheEnvironmentWhichIsInNoLogJobGraphOrReply() throws Exception {
        TestJob job = secured(PlugIn.class.getName() + " required ", "${KAFKA_PASSWORD}", "${STORE_PASSWORD}");
        Path blobs = folder.resolve("cluster/blobs");
        // With no least size, every task's part of the job graph lies in the blob folder, where it can be searched.
        Map<String, String> options = Map.of("blob.storage.directory", blobs.toString(), "blob.offload.minsize", "0");
        Map<String, String> secrets = Map.of("KAFKA_PASSWORD", "a\"" + SECRET, "STORE_PASSWORD", STORE_PASSWORD);
        List<Path> lib = new ArrayList<>(ProcessCluster.jarsNamed("onnxruntime"));
        lib.add(Path.of("target/flink-sql-connector-kafka.jar"));

        try (ProcessCluster cluster = new ProcessCluster(folder.resolve("cluster"), options, lib, secrets)) {
            cluster.startJobManager();
            cluster.startTaskManager();
            ProcessCluster.Run submitted = cluster.flink(
                    "run",
                    "-d",
                    "-C",
                    plugInJar().toUri().toString(),
                    "target/millrace-jobs-slim.jar",
                    job.write(folder.resolve("job.yaml")).toString());
            assertThat(submitted.exitCode()).as(submitted.output()).isZero();
            LOCAL.send(job.input(), "key", Records.row(21));

            assertThat(Records.scaled(LOCAL.await(job.output(), 1).get(0))).containsExactly(42);
            String running = "/jobs/"
                    + Records.json(cluster.rest("/jobs").getBytes(UTF_8))
                            .at("/jobs/0/id")
                            .asText();
            for (String page : List.of("", "/config", "/plan", "/exceptions", "/jobmanager/config")) {
                assertThat(cluster.rest(running + page)).doesNotContain(SECRET, "\"errors\"");
            }
            assertThat(cluster.rest("/jobmanager/environment")).doesNotContain(SECRET, "\"errors\"");
            assertThat(filesWith("KAFKA_PASSWORD", blobs)).isNotEmpty();
            assertThat(filesWith("sasl.jaas.config = [hidden]", folder)).isNotEmpty();
            assertThat(filesWith(SECRET, folder)).isEmpty();
        }
    }

    @Test
    void aWrongPasswordIsOneLineWithoutIt() {
        TestJob job = secured(LOGIN, "not-" + SECRET, STORE_PASSWORD);

        assertThatThrownBy(() -> job.define(new ArrayList<>()))
                .isInstanceOf(JobException.class)
                .hasMessageContaining("refused the login")
                .hasMessageNotContainingAny(SECRET, "\n");
    }

    @Test
    void aTopicThatCannotBeMadeComesWithItsCommand() {
        TestJob job = tensorJob().with("kafka.dead-letters=absent");

        assertThatThrownBy(() -> job.define(new ArrayList<>()))
                .isInstanceOf(JobException.class)
                .hasMessageContaining("\nkafka-topics.sh --bootstrap-server " + LOCAL.bootstrapServers()
                        + " --create --topic absent ");
    }

    private TestJob tensorJob() {
        return TestJob.of(LOCAL, "tensor", Models.write(Models.scaling(2), folder.resolve("twice.onnx")));
    }

    private TestJob secured(String login, String password, String storePassword) {
        return tensorJob()
                .with(
                        "kafka.bootstrap-servers=" + address,
                        "kafka.properties.security.protocol=SASL_SSL",
                        "kafka.properties.sasl.mechanism=PLAIN",
                        "kafka.properties.sasl.jaas.config=" + login + "username=\"job\" password=\"" + password
                                + "\";",
                        "kafka.properties.ssl.truststore.location=" + store(),
                        "kafka.properties.ssl.truststore.password=" + storePassword);
    }

    /** A login module that is in no jar of the job or the cluster, and that needs Kafka's classes. */
    public static final class PlugIn extends PlainLoginModule {}

    private Path plugInJar() throws IOException {
        Path jar = folder.resolve("plug-in.jar");
        String entry = PlugIn.class.getName().replace('.', '/') + ".class";
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.putNextEntry(new ZipEntry(entry));
            Files.copy(Path.of("target/test-classes", entry), zip);
        }
        return jar;
    }

    private static String store() {
        return keys.resolve("broker.p12").toString();
    }

    /** Leaves out the processes' scratch folders, whose files come and go. */
    private static List<Path> filesWith(String text, Path root) throws IOException {
        List<Path> found = new ArrayList<>();
        for (File child : root.toFile().listFiles(file -> !file.getName().startsWith("tmp-"))) {
            if (child.isDirectory()) {
                found.addAll(filesWith(text, child.toPath()));
            } else if (Files.readString(child.toPath(), ISO_8859_1).contains(text)) {
                found.add(child.toPath());
            }
        }
        return found;
    }
}
