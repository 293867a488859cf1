package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.classify.Classification;
import io.millrace.engine.task.classify.Classifications;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.engine.task.each.Attributed;
import io.millrace.engine.task.each.CropAnswer;
import io.millrace.engine.task.each.EachTask;
import io.millrace.engine.task.pose.Keypoint;
import io.millrace.engine.task.pose.Pose;
import io.millrace.engine.task.pose.PoseTask;
import io.millrace.engine.task.pose.Poses;
import io.millrace.engine.task.segment.SegmentTask;
import io.millrace.engine.task.segment.SegmentedDetection;
import io.millrace.engine.task.segment.SegmentedDetections;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class AnswerTypesTest {
    @Test
    void nestedAnswersTravelWithoutKryo() throws IOException {
        Box box = new Box(1, 2, 3, 4);
        SegmentedDetections segments = new SegmentedDetections(
                8, 6, List.of(new SegmentedDetection("cat", 1, 0.5, box, List.of(List.of(new Point(1, 2))))));
        Classifications classes = new Classifications(8, 6, List.of(new Classification("tabby", 3, 0.75)));
        Poses poses = new Poses(8, 6, List.of(new Pose("cat", 0, 0.5, box, List.of(new Keypoint(1, 2, 1)))));
        var answer = new Attributed<>(
                new Attributed<>(segments, List.of(new CropAnswer<>(0, classes))), List.of(new CropAnswer<>(0, poses)));
        var task = EachTask.of(
                EachTask.of(SegmentTask.of(), "a", ClassifyTask.builder().build()), "b", PoseTask.of());
        SerializerConfigImpl config = new SerializerConfigImpl();
        config.setGenericTypes(false);
        TypeSerializer<Attributed<Attributed<SegmentedDetections, Classifications>, Poses>> serializer =
                AnswerTypes.of(task).createSerializer(config);

        DataOutputSerializer bytes = new DataOutputSerializer(64);
        serializer.serialize(answer, bytes);

        assertThat(serializer.deserialize(new DataInputDeserializer(bytes.getCopyOfBuffer())))
                .isEqualTo(answer);
        assertThat(serializer.copy(answer)).isEqualTo(answer);
    }
}
