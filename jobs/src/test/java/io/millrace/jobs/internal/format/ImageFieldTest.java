package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.testing.Damage;
import io.millrace.jobs.testing.Records;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageFieldTest {
    private static final byte[] PICTURE = {-5, -1, -2, 1};

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+//+AQ==",
                "+//+AQ",
                "-__-AQ",
                "+//+\\r\\nAQ==",
                "+\\/\\/+AQ==",
                "data:image/jpeg;base64,+//+AQ=="
            })
    void base64IsTakenAsPeopleWriteIt(String text) {
        assertThat(field("/image").picture(bytes("\uFEFF{'image': '" + text + "'}\n")))
                .isEqualTo(PICTURE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            value = {
                "/image | {'n':1.10,'big':1e400,'image':'+//+AQ==','in':{'image':[null,true,{}]}} | {'n':1.10,'big':1e400,'in':{'image':[null,true,{}]}}",
                "/a/1/b~1c | {'a':[{'b/c':1},{'b/c':'+//+AQ==','d':'é'}]} | {'a':[{'b/c':1},{'d':'é'}]}",
                "/0 | ['+//+AQ==',2] | [null,2]"
            })
    void allElseComesBackAsItWasSpelled(String pointer, String record, String rest) {
        assertThat(field(pointer).picture(bytes(record))).isEqualTo(PICTURE);
        assertThat(field(pointer).rest(bytes(record))).isEqualTo(rest.replace('\'', '"'));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            value = {
                "^^ | EMPTY",
                "{} | EMPTY",
                "{'image': null} | EMPTY",
                "^ ^ | CORRUPT",
                "{'image': 5} | CORRUPT",
                "{'image': 'AQ==' | CORRUPT",
                "{'image': 'AQ=='} {} | CORRUPT",
                "{'image': 'https://example.invalid/a.jpg'} | CORRUPT",
                "{'image': 'AQ==', 'a': [[[[[[1]]]]]]} | TOO_LARGE"
            })
    void aBadRecordHasItsKind(String record, FailureKind kind) {
        assertThatThrownBy(() -> field("/image").picture(bytes(record)))
                .isInstanceOfSatisfying(
                        RecordException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    @Test
    void aDamagedRecordIsRefusedOrGivesValidJson() {
        byte[] valid = bytes("{'a':[1,2.5,{'b':'\\ud800 é'}],'image':'+//+AQ==','c':null}");
        int served = 0;
        for (int seed = 0; seed < 2000; seed++) {
            byte[] damaged = Damage.of(valid, new Random(seed * 7919L));
            try {
                field("/image").picture(damaged);
            } catch (RecordException e) {
                continue;
            }
            assertThat(Records.json(field("/image").rest(damaged).getBytes(UTF_8))
                            .has("image"))
                    .isFalse();
            served++;
        }
        assertThat(served).isBetween(1, 1999);
    }

    private static ImageField field(String pointer) {
        return new ImageField(pointer, new Limits(1000, 1, 1, 5));
    }

    private static byte[] bytes(String json) {
        return json.replace('\'', '"').getBytes(UTF_8);
    }
}
