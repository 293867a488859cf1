package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The script, laid out as in the distribution. */
@DisabledOnOs(OS.WINDOWS)
@Timeout(300)
class LauncherIT {
    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();
    private Path script;
    private Path tmp;

    @BeforeEach
    void install() throws IOException {
        tmp = Files.createDirectory(folder.resolve("tmp"));
        script = Files.copy(
                Path.of("../millrace"),
                Files.createDirectory(folder.resolve("bin")).resolve("millrace"));
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Main.class.getName());
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(folder.resolve("millrace-cli.jar")), manifest).close();
    }

    @AfterEach
    void kill() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void theNextCommandRemovesTheFilesOfAKilledOneAndNoOthers() throws Exception {
        Path notOurs = Files.createDirectory(tmp.resolve("millrace-notes"));
        Process broker = start("", "kafka", "--port", "0");
        awaitBroker();
        List<Path> live = temporary();
        assertThat(live).hasSize(2);

        assertThat(start("", "inspect", "builtin:shapes").waitFor()).isZero();
        assertThat(temporary()).isEqualTo(live);

        broker.destroyForcibly().waitFor();
        assertThat(temporary()).isEqualTo(live);
        assertThat(start("", "--version").waitFor()).isZero();
        assertThat(temporary()).containsExactly(notOurs);
    }

    /** Left alone, Kafka would number its log segments in Arabic digits, which its own tools cannot read. */
    @Test
    void theUsersLocaleDoesNotReachKafka() throws Exception {
        start("-Duser.language=ar -Duser.country=EG", "kafka", "--port", "0");
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", awaitBroker()))) {
            admin.createTopics(List.of(new NewTopic("frames", 1, (short) 1)))
                    .all()
                    .get();
            admin.listOffsets(Map.of(new TopicPartition("frames", 0), OffsetSpec.latest()))
                    .all()
                    .get();
        }
        // A running broker renames files under the walk.
        started.get(0).destroyForcibly().waitFor();

        try (Stream<Path> files = Files.walk(tmp)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith(".log")))
                    .containsOnly("00000000000000000000.log");
        }
    }

    private Process start(String javaOptions, String... arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        Stream.concat(Stream.of("bash", script.toString()), Stream.of(arguments))
                                .toList())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log-" + started.size()).toFile());
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + tmp + " " + javaOptions);
        started.add(command.start());
        return started.get(started.size() - 1);
    }

    /** The address of the broker, which is the first process. */
    private String awaitBroker() throws Exception {
        Path log = folder.resolve("log-0");
        while (!Files.readString(log).contains("Ctrl-C")) {
            assertThat(started.get(0).isAlive()).as(Files.readString(log)).isTrue();
            Thread.sleep(200);
        }
        return Files.readString(log).replaceFirst("(?s).*ready on (\\S+).*", "$1");
    }

    private List<Path> temporary() throws IOException {
        try (Stream<Path> entries = Files.list(tmp)) {
            return entries.sorted().toList();
        }
    }
}
