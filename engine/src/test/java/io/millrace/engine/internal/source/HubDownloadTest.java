package io.millrace.engine.internal.source;

import static io.millrace.engine.internal.source.FileServer.header;
import static io.millrace.engine.internal.source.FileServer.path;
import static io.millrace.engine.internal.source.FileServer.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.source.FileServer.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first server is a private hub, which redirects to the second for the bytes of large files. */
class HubDownloadTest extends DownloadFixture {
    private static final String OLD = "1".repeat(40);
    private static final String NEW = "2".repeat(40);
    private static final String API = "/api/models/acme/models/";

    private volatile String head = OLD;
    private volatile boolean hasApi = true;

    @BeforeEach
    void publish() {
        variables.putAll(Map.of("HF_ENDPOINT", server.url("/"), "HF_TOKEN", "secret"));
        other.files.putAll(Map.of(
                "/" + OLD + "/in here/m.xml",
                IR,
                "/" + OLD + "/in here/m.bin",
                weights(2),
                "/" + NEW + "/in here/m.xml",
                IR,
                "/" + NEW + "/in here/m.bin",
                weights(3)));
        server.rule = this::hub;
    }

    @Test
    void theTokenGoesToTheHubAlone() throws IOException {
        assertThat(fromHub("/m.xml")).isEqualTo(idOf(IR, weights(2)));
        assertThat(other.requests).extracting(Seen::authorization).containsOnlyNulls();
    }

    @Test
    void aRefusalMentionsTheToken() {
        variables.remove("HF_TOKEN");

        assertThatThrownBy(() -> fromHub("/m.xml"))
                .hasMessageContaining("refuses in here/m.xml")
                .hasMessageContaining("needs HF_TOKEN");
    }

    @ParameterizedTest
    @CsvSource({
        "HOME, home, home/.cache/huggingface/token",
        "XDG_CACHE_HOME, xdg, xdg/huggingface/token",
        "HF_HOME, hf, hf/token",
        "HF_TOKEN_PATH, mine, mine"
    })
    void theTokenMayBeInTheHubsFile(String variable, String value, String file) throws IOException {
        variables.putAll(Map.of("HF_TOKEN", "", variable, folder.resolve(value).toString()));
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), "secret\r\n");

        assertThat(fromHub("/m.xml")).isEqualTo(idOf(IR, weights(2)));
    }

    @Test
    void aMalformedTokenIsNotShown() {
        variables.put("HF_TOKEN", "s3cret\nmore");

        assertThatThrownBy(() -> fromHub("/m.xml"))
                .isInstanceOf(ModelException.class)
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneCommitServesAllFilesWhileTheBranchMoves(boolean withApi) throws IOException {
        hasApi = withApi;
        other.rule = e -> {
            head = NEW;
            return false;
        };
        assertThat(fromHub("/m.xml")).isEqualTo(idOf(IR, weights(2)));

        other.sentBytes.set(0);
        assertThat(fromHub("/m.xml")).isEqualTo(idOf(IR, weights(3)));
        assertThat(other.sentBytes).as("only the new weights").hasValue(4);
    }

    @Test
    void aFoldersListingIsReadToItsLastPageAndItsPinHolds() throws IOException {
        String id = idOf(IR, weights(2));

        assertThatThrownBy(() -> read("hf://acme/models/in here@refs/pr/1#sha256=" + "0".repeat(64)))
                .hasMessageEndingWith(pinOf(id));
        assertThat(fromHub("")).isEqualTo(id);
    }

    @Test
    void aNextPageOnAnotherServerGetsNoToken() throws IOException {
        other.files.put("/page", "[{\"path\": \"in here/m.xml\"}]".getBytes(UTF_8));
        server.rule = e -> path(e).contains("/tree/")
                ? reply(e, 200, "[]", "Link", "<" + other.url("/page") + ">; rel=\"next\"")
                : hub(e);

        assertThat(fromHub("")).isEqualTo(idOf(IR, weights(2)));
        assertThat(other.requests).extracting(Seen::authorization).containsOnlyNulls();
    }

    @Test
    void aWholeRepositoryCanBeNamed() throws IOException {
        other.files.put("/" + OLD + "/m.onnx", onnx(2));
        server.rule = e -> path(e).equals(API + "tree/" + OLD) ? reply(e, 200, "[{\"path\": \"m.onnx\"}]") : hub(e);

        assertThat(read("hf://acme/models@" + OLD).id()).isEqualTo(idOf(onnx(2)));
    }

    @Test
    void offlineMeansTheCacheAndNoRequest() throws IOException {
        variables.put("HF_HUB_OFFLINE", "1");
        assertThatThrownBy(() -> fromHub("")).hasMessageContaining("HF_HUB_OFFLINE");
        assertThat(server.requests).isEmpty();

        variables.put("HF_HUB_OFFLINE", "0");
        fromHub("");
        server.requests.clear();
        variables.put("HF_HUB_OFFLINE", "TRUE");

        assertThat(fromHub("")).isEqualTo(idOf(IR, weights(2)));
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aFileMustHaveTheHashThatTheHubAnnounces() {
        other.rule = e -> reply(e, 200, "other bytes");

        assertThatThrownBy(() -> fromHub("/m.xml")).hasMessageContaining("discarded");
    }

    private String fromHub(String file) {
        return read("hf://acme/models/in here" + file + "@refs/pr/1").id();
    }

    private boolean hub(HttpExchange e) throws IOException {
        if (!"Bearer secret".equals(header(e, "Authorization"))) {
            return reply(e, 401, "");
        } else if (hasApi && path(e).equals(API + "revision/refs%2Fpr%2F1")) {
            return reply(e, 200, "{\"sha\": \"" + head + "\"}");
        } else if (path(e).equals(API + "tree/" + head + "/in%20here")) {
            return e.getRequestURI().getQuery() == null
                    ? reply(e, 200, "[{\"path\": \"in here/m.bin\"}]", "Link", "<?cursor=2>; rel=\"next\"")
                    : reply(e, 200, "[{\"path\": \"in here/m.xml\"}]");
        }
        String blob = path(e).replace("/acme/models/resolve", "").replace("refs%2Fpr%2F1", head);
        byte[] file = other.files.get(blob.replace("%20", " "));
        return file != null
                && reply(
                        e,
                        302,
                        "",
                        "Location",
                        other.url(blob),
                        "X-Repo-Commit",
                        blob.substring(1, 41),
                        "X-Linked-Etag",
                        '"' + sha256(file) + '"');
    }
}
