package io.millrace.engine.task.pose;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Intel's head-pose-estimation-adas-0001, whose outputs are {@code angle_y_fc} and so on, or {@code fc_y} and so on. */
final class IntelHeadPose implements HeadPoseFamily {
    @Override
    public String name() {
        return "intel-head-pose";
    }

    @Override
    public String expects() {
        return "angle_y_fc, angle_p_fc and angle_r_fc, or fc_y, fc_p and fc_r";
    }

    @Override
    public Match match(Model model) {
        List<String> names = model.outputs().stream().map(TensorSpec::name).toList();
        return Stream.of("y", "p", "r").allMatch(angle -> output(names, angle).isPresent()) ? Match.CERTAIN : Match.NO;
    }

    @Override
    public Preprocessing preprocessing() {
        return Preprocessing.of(60, 60, Fit.STRETCH, ChannelOrder.BGR);
    }

    /** It wants a tight crop, and the square already adds to a face's width. */
    @Override
    public double margin() {
        return 0;
    }

    /** Its answers for a face and for that face's mirror image are some 8 degrees apart, and it is a small model. */
    @Override
    public boolean averagesWithMirrorImage() {
        return true;
    }

    /** Intel counts yaw and pitch the other way, and its demo composes the three turns in the opposite order. */
    @Override
    public Orientation read(Map<String, Tensor> outputs) {
        Rotation rotation = Rotation.about(0, -degrees(outputs, "p"))
                .times(Rotation.about(1, -degrees(outputs, "y")))
                .times(Rotation.about(2, degrees(outputs, "r")));
        return new Orientation(rotation.angles(), List.of());
    }

    private static double degrees(Map<String, Tensor> outputs, String angle) {
        return output(outputs.keySet(), angle).map(outputs::get).orElseThrow().getDouble(0);
    }

    private static Optional<String> output(Collection<String> names, String angle) {
        return names.stream()
                .filter(name -> name.startsWith("angle_" + angle + "_fc") || name.startsWith("fc_" + angle))
                .findFirst();
    }
}
