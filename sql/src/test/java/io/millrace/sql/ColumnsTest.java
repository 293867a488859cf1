package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Box;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.pose.Face;
import io.millrace.engine.task.pose.Faces;
import io.millrace.operators.Prediction;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnsTest {
    private static RowType row(String fields) {
        return (RowType) LogicalTypeParser.parse("ROW<" + fields + ">", ColumnsTest.class.getClassLoader());
    }

    @Test
    void aHeadPoseBecomesNestedRowsAndArrays() {
        RowType declared = row("faces ARRAY<ROW<yaw DOUBLE, rotation ARRAY<DOUBLE>>>, error ROW<kind STRING>");
        Faces faces = new Faces(4, 3, List.of(new Face(new Box(0, 0, 1, 1), 1, 30, 0, 0, List.of(0.5))));

        RowData face = Columns.row(new Prediction<>("", "id", faces, null), List.of(), declared)
                .getArray(0)
                .getRow(0, 2);

        assertThat(Columns.fit(declared, Columns.offered(Columns.fieldsOf(Faces.class))))
                .isTrue();
        assertThat(face.getDouble(0)).isEqualTo(30);
        assertThat(face.getArray(1).toDoubleArray()).containsExactly(0.5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "raw_score DOUBLE, anomalous BOOLEAN, error ROW<message STRING> | true",
                "anomalous BOOLEAN | false",
                "anomalous BOOLEAN NOT NULL, error ROW<kind STRING> | false",
                "score FLOAT, error ROW<kind STRING> | false",
                "regions ARRAY<ROW<area DOUBLE>>, error ROW<kind STRING> | false"
            })
    void anOutputIsAnyNullablePartThatHasTheError(String fields, boolean fits) {
        assertThat(Columns.fit(row(fields), Columns.offered(Columns.fieldsOf(Anomaly.class))))
                .isEqualTo(fits);
    }
}
