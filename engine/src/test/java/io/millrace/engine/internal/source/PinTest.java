package io.millrace.engine.internal.source;

import static io.millrace.engine.internal.source.FileServer.path;
import static io.millrace.engine.internal.source.FileServer.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PinTest extends DownloadFixture {
    @BeforeEach
    void publish() {
        server.files.putAll(Map.of("/m.xml", IR, "/m.bin", weights(2)));
    }

    @Test
    void aPinOfOneOfSeveralFilesIsRefusedWithThePinOfAll() throws IOException {
        String id = idOf(IR, weights(2));

        assertThatThrownBy(() -> read(server.url("/m.xml#sha256=" + sha256(IR))))
                .hasMessageContaining("m.xml, m.bin")
                .hasMessageEndingWith(pinOf(id));
        assertThat(read(server.url("/m.xml" + pinOf(id))).id()).isEqualTo(id);
    }

    @Test
    void changedWeightsAreRefusedAndNotKept() throws IOException {
        String id = idOf(IR, weights(2));
        server.files.put("/m.bin", weights(3));

        assertThatThrownBy(() -> read(server.url("/m.xml" + pinOf(id)))).hasMessageContaining("does not match its pin");
        assertThat(cached("files")).isEmpty();
    }

    @Test
    void aMismatchIsNamedAlsoWhereSideFilesAreRefusedOrTheFileIsNoModel() throws IOException {
        String location = server.url("/m.onnx#sha256=" + sha256(onnx(2)));
        server.files.put("/m.onnx", onnx(3));
        server.rule = e -> !path(e).equals("/m.onnx") && reply(e, 403, "");
        assertThatThrownBy(() -> read(location)).hasMessageContaining("does not match its pin");

        server.files.put("/m.onnx", "no model".getBytes(UTF_8));
        assertThatThrownBy(() -> read(location)).hasMessageContaining("may not be the pinned one");
        assertThat(cached("files")).isEmpty();
    }

    @Test
    void aSideFileThatIsAddedBreaksThePin() throws IOException {
        server.files.put("/m.onnx", onnx(2));
        server.files.put("/metadata.yaml", "names: [wrong]".getBytes(UTF_8));

        assertThatThrownBy(() -> read(server.url("/m.onnx#sha256=" + sha256(onnx(2)))))
                .hasMessageContaining("covers only one")
                .hasMessageContaining("metadata.yaml");
    }

    @Test
    void anEngineFileIsPinnedByItsOwnHashAndNotByTheIdInside() throws IOException {
        String id = idOf(onnx(2));
        Model.read(folder.resolve("m.onnx")).save(folder.resolve("m.millrace"));
        byte[] engine = Files.readAllBytes(folder.resolve("m.millrace"));
        server.files.put("/m.millrace", engine);

        assertThatThrownBy(() -> read(server.url("/m.millrace" + pinOf(id)))).hasMessageEndingWith(sha256(engine));
        assertThat(read(server.url("/m.millrace#sha256=" + sha256(engine))).id())
                .isEqualTo(id);
    }

    @Test
    void aPinnedModelInTheCacheNeedsNoRequest() throws IOException {
        String id = idOf(IR, weights(2));
        read(server.url("/m.xml" + pinOf(id)));
        server.files.put("/m.bin", weights(3));
        server.requests.clear();

        assertThat(read(server.url("/m.xml" + pinOf(id))).id()).isEqualTo(id);
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"#sha256=abc", "#sha256:", "#SHA512=00", "#md5=00"})
    void aMistypedPinIsNotIgnored(String pin) {
        assertThatThrownBy(() -> read(server.url("/m.xml" + pin))).hasMessageContaining("64 hexadecimal digits");
        assertThat(server.requests).isEmpty();
    }

    /** Parsing makes no request. */
    @Test
    void plainHttpBeyondLoopbackNeedsAPin() {
        assertThatThrownBy(() -> parse("http://models.invalid/m.onnx")).hasMessageContaining("#sha256=HASH");
        assertThat(parse("http://models.invalid/m.onnx#sha256=" + "A".repeat(64))
                        .pin())
                .isEqualTo("a".repeat(64));
    }
}
