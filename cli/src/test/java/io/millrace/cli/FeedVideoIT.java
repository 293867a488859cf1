package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.cli.tail.Results;
import io.millrace.cli.tail.TopicReader;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.jobs.internal.Job;
import io.millrace.local.LocalKafka;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class FeedVideoIT {
    private static final String PASSWORD = "s3cr#t/p@ss";
    private static final AtomicInteger CONNECTIONS = new AtomicInteger();

    private final Instant start = Instant.now().minus(2, ChronoUnit.HOURS).truncatedTo(ChronoUnit.SECONDS);

    @TempDir
    static Path folder;

    private static LocalKafka kafka;
    private static HttpServer server;
    private static Path sixSeconds;

    @BeforeAll
    static void start() throws IOException {
        kafka = LocalKafka.builder().start();
        sixSeconds = Videos.write(folder.resolve("door.mp4"), 60, 10);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/door.mp4", exchange -> {
            exchange.sendResponseHeaders(200, Files.size(sixSeconds));
            try (OutputStream body = exchange.getResponseBody()) {
                Files.copy(sixSeconds, body);
            }
        });
        server.createContext("/camera", FeedVideoIT::streamForAWhile)
                .setAuthenticator(new BasicAuthenticator("camera") {
                    @Override
                    public boolean checkCredentials(String user, String password) {
                        return user.equals("admin") && password.equals(PASSWORD);
                    }
                });
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    @AfterAll
    static void stop() {
        server.stop(0);
        kafka.close();
    }

    @Test
    void sendsRecordingsAsClipsUnderTheirKeysAndAtTheirOwnTime() throws IOException {
        Path job = job("keys", true);

        Millrace run = Millrace.succeed(
                "feed",
                job,
                "--start",
                start,
                sixSeconds,
                "twice=" + sixSeconds,
                "twice=" + sixSeconds,
                "web=" + url("", "/door.mp4"));

        assertThat(run.err()).isEqualToIgnoringNewLines("Sent 12 records to keys.");
        List<ConsumerRecord<byte[], byte[]>> records = read(job);
        assertThat(timestamps(records, "door.mp4", start.toEpochMilli())).containsExactly(0L, 2000L, 4000L);
        assertThat(timestamps(records, "web", start.toEpochMilli())).containsExactly(0L, 2000L, 4000L);
        assertThat(timestamps(records, "twice", start.toEpochMilli()))
                .containsExactly(0L, 2000L, 4000L, 6000L, 8000L, 10_000L);
        assertThat(records.stream().mapToLong(record -> record.value().length).sum())
                .isLessThan((long) (1.2 * 4 * Files.size(sixSeconds)));
    }

    @Test
    void singleFramesKeepTheRecordingsTimeAndEndNow() throws IOException {
        Path job = job("frames", false);
        long beforeMs = System.currentTimeMillis();

        Millrace.succeed("feed", job, "--fps", 2, Files.copy(sixSeconds, folder.resolve("http: a clip.mp4")));

        List<ConsumerRecord<byte[], byte[]>> records = read(job);
        assertThat(records).hasSize(12);
        long firstMs = records.get(0).timestamp();
        assertThat(firstMs + 6000).isBetween(beforeMs, System.currentTimeMillis());
        for (int n = 0; n < 12; n++) {
            assertThat(records.get(n).timestamp()).isEqualTo(firstMs + 500L * n);
            assertThat(Results.header(records.get(n), "video.position-ms")).contains(Long.toString(500L * n));
            Picture picture = Picture.decode(records.get(n).value(), Limits.DEFAULT);
            assertThat(picture.rgb(Videos.left(500L * n) + 8, 120) >> 16).isGreaterThan(200);
        }
    }

    @Test
    void saysOnceWhyItReencodes() throws IOException {
        Path job = job("long", true);

        Millrace run = Millrace.succeed("feed", job, "--clip", 0.3, sixSeconds);

        assertThat(run.err()).containsOnlyOnce("re-encoding as H.264, because its key frames are over 0.9 s apart");
    }

    @Test
    void aRecordingOnStandardInputEndsNow() throws Exception {
        Path job = job("piped", true);
        Process feed = Millrace.start(folder.resolve("piped.log"), "feed", job, "-");
        try (OutputStream input = feed.getOutputStream()) {
            Files.copy(sixSeconds, input);
        }

        assertThat(feed.waitFor())
                .as(Files.readString(folder.resolve("piped.log")))
                .isZero();
        List<ConsumerRecord<byte[], byte[]>> records = read(job);
        assertThat(timestamps(records, "stdin", records.get(0).timestamp())).containsExactly(0L, 2000L, 4000L);
        assertThat(records.get(2).timestamp() + 1900).isLessThanOrEqualTo(System.currentTimeMillis());
    }

    @Test
    void aWrongPasswordOrUrlGivesOnePlainLine() throws IOException {
        Path job = job("wrong", true);

        Millrace denied = Millrace.run("feed", job, url("admin:guess@", "/camera"));
        Millrace missing = Millrace.run("feed", job, url("admin:guess@", "/nothing?password=guess"));
        Millrace noJob = Millrace.run("feed", url("admin:guess@", "/camera"), url("admin:guess@", "/camera"));
        Millrace noScheme = Millrace.run("feed", job, "admin:guess@localhost/camera");

        assertThat(denied.err())
                .isEqualToIgnoringNewLines(
                        "millrace: " + url("", "/camera") + ": the server refused the user name or password");
        assertThat(Millrace.run("feed", job, Files.writeString(folder.resolve("bad.mp4"), "words"))
                        .err())
                .contains("bad.mp4: it is not a video")
                .hasLineCount(1);
        assertThat(missing.err()).contains("404");
        assertThat(List.of(denied, missing, noJob, noScheme)).allSatisfy(run -> {
            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err()).hasLineCount(1).doesNotContain("guess");
        });
    }

    @Test
    void aCameraThatDropsIsConnectedAgainAndItsTimeGoesOn() throws Exception {
        Path job = job("live", true);
        Path log = folder.resolve("live.log");
        long beforeMs = System.currentTimeMillis();
        Process feed = Millrace.start(
                log,
                "feed",
                "--verbose",
                job,
                url("admin:" + PASSWORD + "@", "/camera"),
                "gone=" + url("", "/nothing"));
        try {
            while (CONNECTIONS.get() < 3 && feed.isAlive()) {
                Thread.sleep(100);
            }
        } finally {
            feed.destroy();
            assertThat(feed.waitFor(1, TimeUnit.MINUTES)).isTrue();
        }

        assertThat(Files.readString(log))
                .contains("connecting again")
                .containsOnlyOnce("millrace: gone")
                .doesNotContain("s3cr");
        List<Long> timestamps = timestamps(read(job), url("", "/camera").substring("http://".length()), 0);
        assertThat(timestamps).hasSizeGreaterThanOrEqualTo(2).isSorted().doesNotHaveDuplicates();
        assertThat(timestamps).allMatch(ms -> ms > beforeMs && ms < System.currentTimeMillis());
    }

    /** An MJPEG camera that hangs up after two and a half seconds. */
    private static void streamForAWhile(HttpExchange exchange) throws IOException {
        byte[] jpeg = new Drawing(Videos.frame(0)).toJpeg();
        CONNECTIONS.incrementAndGet();
        exchange.getResponseHeaders().set("Content-Type", "multipart/x-mixed-replace;boundary=frame");
        exchange.sendResponseHeaders(200, 0);
        try (OutputStream body = exchange.getResponseBody()) {
            for (int n = 0; n < 25; n++) {
                body.write(("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: " + jpeg.length + "\r\n\r\n")
                        .getBytes(UTF_8));
                body.write(jpeg);
                body.write("\r\n".getBytes(UTF_8));
                body.flush();
                LockSupport.parkNanos(100_000_000);
            }
        }
    }

    private static String url(String user, String path) {
        return "http://" + user + "127.0.0.1:" + server.getAddress().getPort() + path;
    }

    private static Path job(String input, boolean clips) throws IOException {
        return Files.writeString(
                folder.resolve(input + ".yaml"),
                "task: detect\nmodel: builtin:shapes\nkafka: {bootstrap-servers: '" + kafka.bootstrapServers()
                        + "', input: " + input + ", output: out" + (clips ? ", format: video}" : "}"));
    }

    private static List<ConsumerRecord<byte[], byte[]>> read(Path file) {
        Job job = Job.read(file, List.of());
        try (TopicReader reader =
                new TopicReader(job.kafka(), job.kafka().topics().inputs().get(0))) {
            return reader.toEnd();
        }
    }

    private static List<Long> timestamps(List<ConsumerRecord<byte[], byte[]>> records, String key, long fromMs) {
        return records.stream()
                .filter(record -> new String(record.key(), UTF_8).equals(key))
                .map(record -> record.timestamp() - fromMs)
                .toList();
    }
}
