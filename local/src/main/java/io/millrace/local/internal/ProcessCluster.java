package io.millrace.local.internal;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Flink session cluster on loopback, and Flink's own command-line client, each in a JVM of its own. They have the
 * Flink jars of this JVM's class path and nothing of Millrace, Kafka or ONNX Runtime, as in Flink's distribution.
 */
public final class ProcessCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();
    private static final Pattern NOT_IN_FLINK = Pattern.compile(
            "millrace|kafka|onnxruntime|jackson-|^snakeyaml-\\d|protobuf|imageio|scala|junit|test|zstd|rocksdb|forst");

    /** A TaskManager's start script would work these out from its total memory. */
    private static final Map<String, String> MEMORY = Map.of(
            "taskmanager.cpu.cores", "1",
            "taskmanager.memory.framework.heap.size", "128m",
            "taskmanager.memory.framework.off-heap.size", "128m",
            "taskmanager.memory.task.heap.size", "384m",
            "taskmanager.memory.network.min", "64m",
            "taskmanager.memory.network.max", "64m",
            "taskmanager.memory.managed.size", "64m",
            "taskmanager.memory.jvm-metaspace.size", "256m",
            "taskmanager.memory.jvm-overhead.min", "192m",
            "taskmanager.memory.jvm-overhead.max", "192m");

    /** How a run of the client ended, with all that it printed. */
    public record Run(int exitCode, String output) {}

    private final Path folder;
    private final Map<String, String> environment;
    private final String classPath;
    private final int restPort;
    private final List<Process> processes = new ArrayList<>();

    /**
     * Writes the cluster's configuration. Nothing runs yet.
     *
     * @param folder takes the configuration, the logs and all that the processes write
     * @param options Flink options beside those that bind the cluster to loopback
     * @param lib more jars, as if in Flink's {@code lib/}
     * @param environment more variables for every process
     */
    public ProcessCluster(Path folder, Map<String, String> options, List<Path> lib, Map<String, String> environment)
            throws IOException {
        this.folder = Files.createDirectories(folder).toAbsolutePath();
        this.environment = environment;
        this.classPath = Stream.concat(flinkJars(), lib.stream())
                .map(jar -> jar.toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        Map<String, String> all = new TreeMap<>(MEMORY);
        Stream.of(
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host",
                        "rest.address",
                        "rest.bind-address")
                .forEach(key -> all.put(key, HOST));
        try (ServerSocket rest = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket rpc = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            restPort = rest.getLocalPort();
            all.put("rest.port", String.valueOf(restPort));
            all.put("jobmanager.rpc.port", String.valueOf(rpc.getLocalPort()));
        }
        all.put("execution.target", "remote");
        all.put("taskmanager.memory.task.off-heap.size", "0m");
        // A machine under load must not pass for a dead one.
        Stream.of("pekko.ask.timeout", "heartbeat.timeout", "client.timeout")
                .forEach(key -> all.put(key, PATIENCE.toSeconds() + "s"));
        all.putAll(options);
        Files.write(
                folder.resolve("config.yaml"),
                all.entrySet().stream()
                        .map(option ->
                                option.getKey() + ": '" + option.getValue().replace("'", "''") + "'")
                        .toList());
        Files.write(
                folder.resolve("log4j2.properties"),
                List.of(
                        "rootLogger.level = INFO",
                        "rootLogger.appenderRef.file.ref = file",
                        "appender.file.name = file",
                        "appender.file.type = File",
                        "appender.file.fileName = ${sys:log.file}",
                        "appender.file.layout.type = PatternLayout",
                        "appender.file.layout.pattern = %d %p %c - %m%n"));
    }

    /** The jars on this JVM's class path whose names start so, such as {@code onnxruntime}. */
    public static List<Path> jarsNamed(String start) {
        return classPathJars()
                .filter(jar -> jar.getFileName().toString().startsWith(start))
                .toList();
    }

    /** Starts the JobManager, and returns at once: the client and the TaskManagers wait for it. */
    public Process startJobManager() throws IOException {
        return start("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", configDir());
    }

    /** Starts a TaskManager, and returns at once. */
    public Process startTaskManager() throws IOException {
        return start("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", configDir());
    }

    /** Runs {@code flink} with the arguments, to its end. */
    public Run flink(String... arguments) throws IOException, InterruptedException {
        Path output = outputOf(processes.size());
        Process client = start("org.apache.flink.client.cli.CliFrontend", List.of(arguments));
        if (!client.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IOException("flink " + arguments[0] + " did not end: " + Files.readString(output));
        }
        return new Run(client.exitValue(), Files.readString(output));
    }

    /** The body of the JobManager's reply to a GET, such as of {@code /jobs/overview}. */
    public String rest(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + restPort + path))
                .timeout(PATIENCE)
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }

    /** Kills every process that this cluster has started. */
    @Override
    public void close() {
        processes.forEach(Process::destroyForcibly);
        processes.forEach(process -> process.onExit().join());
    }

    private Process start(String mainClass, List<String> arguments) throws IOException {
        int number = processes.size();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp-" + number)),
                "-Dlog4j2.configurationFile="
                        + folder.resolve("log4j2.properties").toUri(),
                "-Dlog.file=" + folder.resolve(number + ".log"),
                "-cp",
                classPath,
                mainClass));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(outputOf(number).toFile());
        builder.environment().put("FLINK_CONF_DIR", folder.toString());
        builder.environment().putAll(environment);
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    private List<String> configDir() {
        return List.of("--configDir", folder.toString());
    }

    private Path outputOf(int number) {
        return folder.resolve(number + ".out");
    }

    private static Stream<Path> flinkJars() {
        return classPathJars().filter(jar -> {
            String name = jar.getFileName().toString();
            return name.startsWith("flink-shaded")
                    || !NOT_IN_FLINK.matcher(name).find();
        });
    }

    private static Stream<Path> classPathJars() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar"))
                .map(Path::of);
    }
}
