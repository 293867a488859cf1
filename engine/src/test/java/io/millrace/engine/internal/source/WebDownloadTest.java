package io.millrace.engine.internal.source;

import static io.millrace.engine.internal.source.FileServer.header;
import static io.millrace.engine.internal.source.FileServer.path;
import static io.millrace.engine.internal.source.FileServer.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.source.FileServer.Seen;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.Pictures;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebDownloadTest extends DownloadFixture {
    private byte[] model;
    private String id;

    @BeforeEach
    void publish() throws IOException {
        model = onnx(2);
        id = "sha256:" + sha256(model);
        server.files.putAll(Map.of("/m.onnx", model, "/m.xml", IR, "/m.bin", weights(2)));
    }

    @Test
    void theLoginGoesWithEveryFileButNotToAnotherServer() throws IOException {
        other.files.put("/m.bin", weights(2));
        server.rule = e -> path(e).equals("/m.bin") && reply(e, 302, "", "Location", other.url("/m.bin"));

        assertThat(read(server.url("/m.xml").replace("//", "//me:p%40ss%2Fw%C3%B6rd@"))
                        .id())
                .isEqualTo(idOf(IR, weights(2)));
        // printf 'me:p@ss/wörd' | base64
        assertThat(server.requests).extracting(Seen::authorization).containsOnly("Basic bWU6cEBzcy93w7ZyZA==");
        assertThat(other.requests).extracting(Seen::authorization).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 302, 401, 404, 503})
    void noFailureShowsASecret(int status) throws IOException {
        server.rule = e -> status == 0 || reply(e, status, "", "Location", "/again?sig=s3cret");

        Throwable error =
                catchThrowable(() -> read(server.url("/m.onnx?sig=s3cret").replace("//", "//me:s3cret@")));

        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        assertThat(error).isInstanceOf(ModelException.class);
        assertThat(trace.toString()).doesNotContain("s3cret");
    }

    @Test
    void aLocationThatIsNotDownloadedKeepsItsSecretsToo() {
        assertThatThrownBy(() -> Model.read("s3://me:password@bucket/m.onnx?signature=abc"))
                .hasMessageStartingWith("s3://bucket/m.onnx: ");
        assertThatThrownBy(() -> Model.read("s3://me:pa/ss?wo#rd@bucket/m.onnx"))
                .hasMessageStartingWith("s3://bucket/m.onnx: ");
        assertThatThrownBy(() -> Model.read("s3://host:9000/m.onnx?user=me@there"))
                .hasMessageStartingWith("s3://host:9000/m.onnx: ");
        assertThatThrownBy(() -> Model.read("bucket/m.onnx?signature=abc")).hasMessageNotContaining("abc");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 429, 500, 502, 503})
    void aPassingFailureIsRetried(int status) {
        AtomicInteger failuresLeft = new AtomicInteger(3);
        server.rule = e -> failuresLeft.getAndDecrement() > 0 && (status == 0 || reply(e, status, ""));

        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(id);
    }

    @Test
    void aSideFileThatKeepsFailingFailsTheModel() {
        server.rule = e -> path(e).equals("/metadata.json") && reply(e, 503, "");

        assertThatThrownBy(() -> read(server.url("/m.onnx")))
                .hasMessageContaining("cannot download metadata.json")
                .hasMessageContaining("503");
        assertThat(server.requests).filteredOn(Seen::target, "/metadata.json").hasSize(5);
    }

    @Test
    void retryAfterIsWaitedOutUnlessItIsLong() {
        List<Long> timesNanos = new CopyOnWriteArrayList<>();
        server.rule = e ->
                timesNanos.add(System.nanoTime()) && timesNanos.size() == 1 && reply(e, 429, "", "Retry-After", "1");
        read(server.url("/m.onnx"));
        assertThat(timesNanos.get(1) - timesNanos.get(0)).isGreaterThanOrEqualTo(1_000_000_000L);

        other.rule = e -> reply(e, 429, "", "Retry-After", "3600");
        assertThatThrownBy(() -> read(other.url("/m.onnx"))).hasMessageContaining("wait for 3600 s");
        assertThat(other.requests).hasSize(1);
    }

    @Test
    void aConnectionThatKeepsBreakingIsResumedEachTime() {
        server.cutAfterBytes = 10;

        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(id);
        assertThat(server.sentBytes).hasValue(model.length);
    }

    @ParameterizedTest
    @ValueSource(floats = {2, 3})
    void aLaterAttemptResumesAPartOnlyOfTheSameFile(float factor) throws IOException {
        server.cutAfterBytes = 10;
        server.rule = e -> header(e, "Range") != null && reply(e, 503, "");
        assertThatThrownBy(() -> read(server.url("/m.onnx"))).hasMessageContaining("cannot download");
        server.cutAfterBytes = Integer.MAX_VALUE;
        server.rule = e -> false;
        server.files.put("/m.onnx", onnx(factor));

        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(idOf(onnx(factor)));
        assertThat(server.sentBytes).hasValue(model.length + (factor == 2 ? 0 : 10));
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 403})
    void aRefusedSideFileIsAnErrorUnlessAPinSaysThatThereIsNone(int status) {
        server.rule = e -> path(e).equals("/metadata.json") && reply(e, status, "");

        assertThatThrownBy(() -> read(server.url("/m.onnx")))
                .hasMessageContaining("refuses metadata.json (status " + status + ")")
                .hasMessageEndingWith(pinOf(id));
        assertThatThrownBy(() -> read(server.url("/m.onnx?sig=1"))).hasMessageContaining("refuses metadata.json");
        assertThat(read(server.url("/m.onnx" + pinOf(id))).id()).isEqualTo(id);
    }

    @Test
    void refusedWeightsAreNotCalledMissing() {
        server.rule = e -> path(e).equals("/m.bin") && reply(e, 403, "");

        assertThatThrownBy(() -> read(server.url("/m.xml?sig=1")))
                .hasMessageContaining("refuses m.bin")
                .hasMessageNotContaining("missing");
    }

    @Test
    void aPageForAnyPathIsAbsenceButARedirectToOneIsARefusal() {
        FileServer.Rule page = e -> !path(e).equals("/m.onnx") && reply(e, 200, "<html>", "Content-Type", "text/html");
        server.rule = e -> (path(e).endsWith(".json") && reply(e, 302, "", "Location", "/login")) || page.answer(e);
        assertThatThrownBy(() -> read(server.url("/m.onnx"))).hasMessageContaining("refuses metadata.json");

        server.rule = page;
        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(id);
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 404})
    void aTokenInTheQueryAlsoOpensTheOtherFiles(int withoutIt) throws IOException {
        server.rule = e -> !"token=t".equals(e.getRequestURI().getQuery()) && reply(e, withoutIt, "");

        assertThat(read(server.url("/m.xml?token=t")).id()).isEqualTo(idOf(IR, weights(2)));
    }

    @Test
    void aQueryThatFitsOnlyTheModelsOwnFileRefusesNothing() {
        server.rule = e -> e.getRequestURI().getQuery() != null && !path(e).equals("/m.onnx") && reply(e, 400, "");

        assertThat(read(server.url("/m.onnx?versionId=7")).id()).isEqualTo(id);
    }

    @Test
    void aServerThatPicksTheFileByItsQueryHasNoOtherFiles() {
        server.rule = e -> e.getRequestURI().getQuery() != null && reply(e, 302, "", "Location", "/m.onnx");

        assertThat(read(server.url("/download/model.onnx?id=7")).id()).isEqualTo(id);
    }

    @Test
    void aHubsDownloadLinkFindsTheConfigurationOneFolderUp() throws IOException {
        GraphBuilder graph = Pictures.answering(Map.of("logits", Tensor.of(new float[2], 1, 2)), 1, 3, 8, 8);
        server.files.put(
                "/us/pets/resolve/main/onnx/model.onnx",
                Files.readAllBytes(Models.write(graph.build(), folder.resolve("pets.onnx"))));
        server.files.put(
                "/us/pets/resolve/main/config.json",
                "{\"id2label\": {\"0\": \"cat\", \"1\": \"dog\"}}".getBytes(UTF_8));

        assertThat(read(server.url("/us/pets/resolve/main/onnx/model.onnx?download=true"))
                        .labels())
                .containsExactly("cat", "dog");
    }

    @Test
    void aPinThatIsAddedToACachedModelNeedsNoRequest() {
        read(server.url("/m.onnx"));
        server.requests.clear();

        assertThat(read(server.url("/m.onnx" + pinOf(id))).id()).isEqualTo(id);
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aFileOfAnotherLengthIsNewThoughItsDateIsTheSame() throws IOException {
        server.rule = e -> {
            byte[] file = server.files.get(path(e));
            if (file != null) {
                e.getResponseHeaders().add("Last-Modified", "Thu, 01 Jan 1970 00:00:01 GMT");
                e.sendResponseHeaders(200, file.length);
                e.getResponseBody().write(file);
            }
            return file != null;
        };
        read(server.url("/m.xml"));
        byte[] longer = new String(IR, UTF_8).replace("scale", "rescale").getBytes(UTF_8);
        server.files.put("/m.xml", longer);

        assertThat(read(server.url("/m.xml")).id()).isEqualTo(idOf(longer, weights(2)));
    }

    @Test
    void aNewSignatureForOneFileUsesTheSameCopyEvenWithNoServer() throws IOException {
        server.rule = e -> !path(e).equals("/m.onnx") && reply(e, 403, "");
        read(server.url("/m.onnx?X-Amz-Date=1&X-Amz-Signature=one"));
        List<Path> before = cached("");

        assertThat(read(server.url("/m.onnx?X-Amz-Date=2&X-Amz-Signature=two")).id())
                .isEqualTo(id);
        assertThat(server.sentBytes).hasValue(model.length);
        assertThat(cached("")).containsExactlyInAnyOrderElementsOf(before);

        server.rule = e -> reply(e, 503, "");
        assertThat(read(server.url("/m.onnx?X-Amz-Date=3&X-Amz-Signature=three"))
                        .id())
                .isEqualTo(id);
        assertThatThrownBy(() -> read(server.url("/m.onnx?versionId=7&X-Amz-Signature=four")))
                .hasMessageContaining("cannot download");
    }

    @Test
    void shardsWithTheSameBytesAreStillTwoFiles() {
        String manifest =
                """
                {"format": "graph-model", "modelTopology": {"node": [
                  {"name": "x", "op": "Placeholder", "attr": {"dtype": {"type": "DT_FLOAT"}, "shape": {"shape": {"dim": [{"size": "2"}]}}}},
                  {"name": "w", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"}}},
                  {"name": "y", "op": "Mul", "input": ["x", "w"]}]},
                 "weightsManifest": [{"paths": ["a.bin", "b.bin"], "weights": [{"name": "w", "shape": [2], "dtype": "float32"}]}]}
                """;
        server.files.putAll(
                Map.of("/js/model.json", manifest.getBytes(UTF_8), "/js/a.bin", weights(2), "/js/b.bin", weights(2)));
        server.rule = e -> path(e).equals("/js") && reply(e, 403, "");

        assertThat(read(server.url("/js/")).outputs()).hasSize(1);
    }

    @Test
    void theSameBytesUnderAnyQueryAreStoredOnce() throws IOException {
        read(server.url("/m.onnx?ticket=1"));
        read(server.url("/m.onnx?ticket=2"));

        assertThat(cached("files")).hasSize(1);
    }

    @Test
    void followsAChangeAndThenServesFromTheCacheWithNoServer() throws IOException {
        read(server.url("/m.onnx"));
        server.files.put("/m.onnx", onnx(3));
        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(idOf(onnx(3)));

        server.rule = e -> reply(e, 403, "");
        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(idOf(onnx(3)));
        server.rule = e -> true;
        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(idOf(onnx(3)));
    }

    @Test
    void aNewGraphIsNeverJoinedToCachedWeights() throws IOException {
        read(server.url("/m.xml"));
        server.files.put(
                "/m.xml", new String(IR, UTF_8).replace("scale", "newer").getBytes(UTF_8));
        server.rule = e -> path(e).equals("/m.bin") && reply(e, 500, "");

        assertThat(read(server.url("/m.xml")).id()).isEqualTo(idOf(IR, weights(2)));
    }

    @Test
    void aModelThatTheServerHasDeletedIsGone() {
        read(server.url("/m.onnx"));
        server.files.clear();

        assertThatThrownBy(() -> read(server.url("/m.onnx"))).hasMessageEndingWith("the server has no such file");
    }

    @Test
    void aDamagedCacheIsRepaired() throws IOException {
        read(server.url("/m.onnx" + pinOf(id)));
        for (String part : List.of("files", "")) {
            for (Path file : cached(part)) {
                Files.writeString(file, "{damaged");
            }
            assertThat(read(server.url("/m.onnx" + pinOf(id))).id()).isEqualTo(id);
        }
    }

    @Test
    void theLeastRecentlyUsedModelIsDeletedPastTheLimit() throws IOException {
        // Each model takes four blocks of 4 KiB: its file, its entry, and its snapshot with and without a pin.
        variables.put("MILLRACE_CACHE_LIMIT", "32kb");
        server.files.putAll(Map.of("/second.onnx", onnx(3), "/third.onnx", onnx(4)));
        read(server.url("/m.onnx"));
        read(server.url("/second.onnx"));
        for (Path file : cached("")) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        }
        read(server.url("/m.onnx"));
        read(server.url("/third.onnx"));
        assertThat(cached("files"))
                .extracting(DownloadCache::sha256Of)
                .containsExactlyInAnyOrder(sha256(model), sha256(onnx(4)));

        variables.put("MILLRACE_CACHE_LIMIT", "1kb");
        assertThat(read(server.url("/m.onnx")).id()).isEqualTo(id);
        assertThat(cached("files")).extracting(DownloadCache::sha256Of).containsExactly(sha256(model));
    }

    @Test
    void manyAtOnceDownloadTheFileOnce() {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<CompletableFuture<String>> ids = IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> read(server.url("/m.onnx")).id(), threads))
                .toList();
        threads.shutdown();

        assertThat(ids).extracting(CompletableFuture::join).containsOnly(id);
        assertThat(server.sentBytes).hasValue(model.length);
    }
}
