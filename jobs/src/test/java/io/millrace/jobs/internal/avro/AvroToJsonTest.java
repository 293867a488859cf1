package io.millrace.jobs.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.StandInRegistry;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroToJsonTest {
    private static final Schema ALL_KINDS = new Schema.Parser()
            .parse(
                    """
            {"type": "record", "name": "All", "fields": [
              {"name": "id", "type": "long"},
              {"name": "city", "type": ["null", "string"]},
              {"name": "image", "type": ["null", "bytes"]},
              {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
              {"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ["A", "B"]}},
              {"name": "row", "type": {"type": "array", "items": "float"}},
              {"name": "flags", "type": {"type": "map", "values": "boolean"}}]}""");

    @Test
    void everyKindOfValueBecomesPlainJsonAndThePictureIsTakenOut() throws IOException {
        String before = "{\"id\":9007199254740993,\"city\":\"東京\",";
        String after = "\"price\":-12.34,\"kind\":\"B\",\"row\":[0.1,\"NaN\"],\"flags\":{\"new\":true}}";

        AvroToJson whole = AvroToJson.decode(ALL_KINDS, sample(), 0, null, Limits.DEFAULT);
        AvroToJson split = AvroToJson.decode(ALL_KINDS, sample(), 0, "/image", Limits.DEFAULT);

        assertThat(new String(whole.json(), UTF_8)).isEqualTo(before + "\"image\":\"AQID\"," + after);
        assertThat(new String(split.json(), UTF_8)).isEqualTo(before + after);
        assertThat(split.picture()).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> AvroToJson.decode(ALL_KINDS, sample(), 0, "/photo", Limits.DEFAULT))
                .hasMessage("the record has no picture at /photo");
    }

    @Test
    void damageGivesJsonOrARecordException() throws IOException {
        byte[] sample = sample();
        Random random = new Random(0);
        for (int length = 1; length < sample.length; length++) {
            byte[] cut = Arrays.copyOf(sample, length);
            assertThatThrownBy(() -> AvroToJson.decode(ALL_KINDS, cut, 0, null, Limits.DEFAULT))
                    .isInstanceOf(RecordException.class);
        }
        for (int i = 0; i < 3000; i++) {
            byte[] damaged = sample.clone();
            damaged[random.nextInt(sample.length)] = (byte) random.nextInt();
            try {
                assertThat(Records.json(AvroToJson.decode(ALL_KINDS, damaged, 0, null, Limits.DEFAULT)
                                .json()))
                        .hasSize(7);
            } catch (RecordException e) {
                assertThat(e.kind()).isIn(FailureKind.CORRUPT, FailureKind.TOO_LARGE);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            {"type": "array", "items": "double"} | feffffff0f   | TOO_LARGE | declares 2147483647 items at /x
            {"type": "array", "items": "null"}   | d00f00       | TOO_LARGE | past the limit of 1000 bytes
            "string"                             | feffffff0f61 | CORRUPT   | cut off
            "int"                                | 0202         | CORRUPT   | not Avro of the schema R
            ["null", "R"]                        | 0202020200   | TOO_LARGE | nests more than 4
            """)
    void whatARecordDeclaresIsCheckedFirst(String type, String hex, FailureKind kind, String words) {
        Schema schema = new Schema.Parser()
                .parse("{\"type\": \"record\", \"name\": \"R\", \"fields\": [{\"name\": \"x\", \"type\": " + type
                        + "}]}");
        Limits limits = Limits.DEFAULT.withMaxRecordBytes(1000).withMaxNesting(4);

        assertThatThrownBy(() -> AvroToJson.decode(schema, HexFormat.of().parseHex(hex), 0, null, limits))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        RecordException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    private static byte[] sample() throws IOException {
        return StandInRegistry.encode(new GenericRecordBuilder(ALL_KINDS)
                .set("id", 9007199254740993L)
                .set("city", "東京")
                .set("image", ByteBuffer.wrap(new byte[] {1, 2, 3}))
                .set("price", ByteBuffer.wrap(BigInteger.valueOf(-1234).toByteArray()))
                .set(
                        "kind",
                        new GenericData.EnumSymbol(ALL_KINDS.getField("kind").schema(), "B"))
                .set("row", List.of(0.1f, Float.NaN))
                .set("flags", Map.of("new", true))
                .build());
    }
}
