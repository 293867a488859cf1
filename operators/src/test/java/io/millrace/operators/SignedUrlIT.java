package io.millrace.operators;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import io.millrace.engine.Model;
import io.millrace.engine.task.Task;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.Tensors;
import io.millrace.engine.testing.TinyVocoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SignedUrlIT {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = LoopbackCluster.extension();

    private static final String SECRET = "s3cret";

    @TempDir
    Path folder;

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    private final DataStream<byte[]> records = env.fromData(List.of(Npy.write(Tensor.of(new float[] {4}, 1, 1, 1))));
    private HttpServer server;
    private String url;

    /** A user's task, which holds its models' locations in forms of its own. */
    private record Checking(List<String> first, URI second, List<String> ids) implements Task<Tensors> {
        @Override
        public Class<Tensors> answerType() {
            return Tensors.class;
        }

        @Override
        public List<String> otherModels() {
            return List.of(first.get(0), second.toString());
        }

        @Override
        public Handler<Tensors> open(TaskContext context) {
            assertThat(otherModels().stream()
                            .map(location -> context.model(location).id()))
                    .isEqualTo(ids);
            return new TensorTask().open(context);
        }
    }

    /** Serves the vocoder whose gain is in the query, and only with the signature. */
    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/m.onnx", exchange -> {
            String query = String.valueOf(exchange.getRequestURI().getQuery());
            if (query.startsWith("signature=" + SECRET + "&gain=")) {
                byte[] model = Files.readAllBytes(vocoder(Integer.parseInt(query.replaceFirst(".*=", ""))));
                exchange.sendResponseHeaders(200, model.length);
                exchange.getResponseBody().write(model);
            } else {
                exchange.sendResponseHeaders(403, -1);
            }
            exchange.close();
        });
        server.start();
        url = "http://localhost:" + server.getAddress().getPort() + "/m.onnx";
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void noModelOfATaskPutsItsSignatureInTheJobGraphAndEachIsStillItself() throws Exception {
        Task<Tensors> task = new Checking(
                List.of(signed(2)),
                URI.create(signed(3)),
                List.of(Model.read(vocoder(2)).id(), Model.read(vocoder(3)).id()));

        DataStream<Float> first = Inference.of(signed(5), task)
                .applyTo(records, bytes -> bytes)
                .map(prediction -> prediction.answer().get("y").floats()[0]);

        assertThat(jobGraph()).contains(url).doesNotContain(SECRET);
        assertThat(first.executeAndCollect(1)).containsExactly(TinyVocoder.sound(5, 4)[0]);
    }

    @Test
    void anAudioModelsSignatureIsNotInTheJobGraph() throws Exception {
        AudioInference.of(signed(1), AudioTask.builder().build()).applyTo(records, bytes -> "call", AudioChunk::of);

        assertThat(jobGraph()).contains(url).doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(strings = {"URL?wrong=s3cret", "nowhere://me:s3cret@host/models", "file:///nowhere/m.onnx?sig=s3cret"})
    void noErrorShowsASecret(String location) {
        Throwable error = catchThrowable(() ->
                Inference.of(location.replace("URL", url), new TensorTask()).applyTo(records, bytes -> bytes));

        assertThat(error).isNotNull();
        assertThat(ExceptionUtils.stringifyException(error)).doesNotContain(SECRET);
    }

    @Test
    void aFolderOfVersionsWithASecretIsRefused() throws IOException {
        Model.read(vocoder(1)).save(folder.resolve("models?sig=" + SECRET).resolve("1.millrace"));

        assertThat(catchThrowable(() -> Inference.of(folder.toUri() + "models?sig=" + SECRET, new TensorTask())
                        .applyTo(records, bytes -> bytes)))
                .hasMessageContaining("would be in the job graph")
                .hasMessageNotContaining(SECRET);
    }

    private String signed(int gain) {
        return url + "?signature=" + SECRET + "&gain=" + gain;
    }

    private Path vocoder(int gain) {
        return TinyVocoder.write(gain, folder.resolve(gain + ".onnx"));
    }

    private String jobGraph() throws IOException {
        return new String(
                InstantiationUtil.serializeObject(env.getStreamGraph(false).getJobGraph()), ISO_8859_1);
    }
}
