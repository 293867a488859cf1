package io.millrace.jobs.internal.avro;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.RecordException;
import io.millrace.jobs.testing.StandInRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryTest {
    private static final byte[] ID_7 = {0, 0, 0, 0, 7};

    @AutoClose
    private final StandInRegistry registry;

    SchemaRegistryTest() throws IOException {
        registry = new StandInRegistry();
    }

    @Test
    void aSchemaAndItsReferencesAreFetchedOnceWithALoginThatIsNotSerialized() throws Exception {
        registry.entries.put(
                "/subjects/a b/versions/2", Map.of("schema", "{\"type\": \"fixed\", \"name\": \"Pair\", \"size\": 2}"));
        registry.entries.put(
                "/schemas/ids/7",
                Map.of(
                        "schema",
                        "{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\"name\": \"x\", \"type\": \"Pair\"}]}",
                        "references",
                        List.of(Map.of("name", "Pair", "subject", "a b", "version", 2))));
        SchemaRegistry schemas = new SchemaRegistry(
                new RegistryClient(registry.url().replace("//", "//me:${SECRET}@") + "/", name -> "p@$$"));

        assertThat(new String(InstantiationUtil.serializeObject(schemas), ISO_8859_1))
                .contains("${SECRET}")
                .doesNotContain("p@$$");
        assertThat(schemas.of(ID_7)).isSameAs(schemas.of(ID_7));
        assertThat(schemas.of(ID_7).getField("x").schema().getFixedSize()).isEqualTo(2);
        assertThat(registry.requests)
                .containsExactly("/schemas/ids/7 Basic bWU6cEAkJA==", "/subjects/a b/versions/2 Basic bWU6cEAkJA==");
    }

    @Test
    void anUnknownIdAnotherKindOfSchemaAndAnUnframedRecordAreTheRecordsFault() {
        SchemaRegistry schemas = SchemaRegistry.at(registry.url());
        registry.entries.put("/schemas/ids/8", Map.of("schemaType", "PROTOBUF", "schema", "message R {}"));

        assertThatThrownBy(() -> schemas.of(ID_7))
                .isInstanceOf(RecordException.class)
                .hasMessageContaining("id 7 is unknown");
        assertThatThrownBy(() -> schemas.of(new byte[] {0, 0, 0, 0, 8}))
                .isInstanceOf(RecordException.class)
                .hasMessageContaining("PROTOBUF");
        assertThatThrownBy(() -> schemas.of("{\"x\": 1}".getBytes(UTF_8)))
                .isInstanceOf(RecordException.class)
                .hasMessageContaining("zero byte");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 401, 404, 503})
    void anyOtherAnswerIsWaitedOutUntilTheTaskIsCancelled(int status) throws Exception {
        registry.outage = status;
        FutureTask<Schema> lookUp =
                new FutureTask<>(() -> SchemaRegistry.at(registry.url()).of(ID_7));
        Thread task = new Thread(lookUp);
        task.start();
        while (registry.requests.size() < 2 && task.isAlive()) {
            Thread.sleep(20);
        }

        task.interrupt();

        assertThatThrownBy(() -> lookUp.get(1, TimeUnit.MINUTES)).hasCauseInstanceOf(InterruptedException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://me:hunter2@localhost", "http://me:hunter2/@localhost", "me:hunter2@localhost:8081"})
    void aPasswordInTheUrlIsRefusedUnseen(String url) {
        assertThatThrownBy(() -> SchemaRegistry.at(url))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("hunter2");
    }
}
