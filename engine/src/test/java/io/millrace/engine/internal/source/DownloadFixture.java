package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Two servers on loopback, an empty cache, and an environment that has nothing of this machine's. */
abstract class DownloadFixture {
    /** An OpenVINO model that multiplies its input by the one float in its weights. */
    static final byte[] IR =
            """
            <net name="scale" version="11"><layers>
              <layer id="0" name="x" type="Parameter" version="opset1"><data shape="1" element_type="f32"/>
                <output><port id="0" precision="FP32" names="x"><dim>1</dim></port></output></layer>
              <layer id="1" name="w" type="Const" version="opset1"><data shape="1" element_type="f32" offset="0" size="4"/>
                <output><port id="0" precision="FP32"><dim>1</dim></port></output></layer>
              <layer id="2" name="y" type="Multiply" version="opset1"><data auto_broadcast="numpy"/>
                <input><port id="0"><dim>1</dim></port><port id="1"><dim>1</dim></port></input>
                <output><port id="2" precision="FP32" names="y"><dim>1</dim></port></output></layer>
              <layer id="3" name="out" type="Result" version="opset1"><input><port id="0"><dim>1</dim></port></input></layer>
            </layers><edges>
              <edge from-layer="0" from-port="0" to-layer="2" to-port="0"/>
              <edge from-layer="1" from-port="0" to-layer="2" to-port="1"/>
              <edge from-layer="2" from-port="2" to-layer="3" to-port="0"/>
            </edges></net>
            """
                    .getBytes(UTF_8);

    @TempDir
    Path folder;

    final FileServer server = new FileServer();
    final FileServer other = new FileServer();
    final Map<String, String> variables = new HashMap<>();

    @BeforeEach
    void leaveTheUsersHome() {
        variables.put("HOME", folder.resolve("home").toString());
    }

    @AfterEach
    void stopServers() {
        server.close();
        other.close();
    }

    Model read(String location) {
        return Model.read(location, () -> parse(location), Limits.DEFAULT);
    }

    RemoteModel parse(String location) {
        Environment environment = new Environment(variables);
        return RemoteModel.parse(
                location,
                environment,
                new Http(environment, Duration.ofMillis(1)),
                new DownloadCache(folder.resolve("cache"), Cache.downloadLimitBytes(environment)));
    }

    byte[] onnx(float factor) throws IOException {
        return Files.readAllBytes(Models.write(Models.scaling(factor), folder.resolve("m.onnx")));
    }

    static byte[] weights(float factor) {
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(factor)
                .array();
    }

    String sha256(byte[] bytes) throws IOException {
        return Sha256.of(Files.write(folder.resolve("hashed"), bytes));
    }

    /** The id of a model that is read from these files on disk. */
    String idOf(byte[]... files) throws IOException {
        Path local = Files.createTempDirectory(folder, "local");
        if (files.length == 1) {
            return Model.read(Files.write(local.resolve("m.onnx"), files[0])).id();
        }
        Files.write(local.resolve("m.bin"), files[1]);
        return Model.read(Files.write(local.resolve("m.xml"), files[0])).id();
    }

    static String pinOf(String id) {
        return "#" + id.replace(':', '=');
    }

    List<Path> cached(String part) throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("cache").resolve(part))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
