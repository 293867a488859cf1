package io.millrace.engine.task.pose;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** FSA-Net, which gives yaw, pitch and roll in AFLW2000's own convention. */
final class FsaNet implements HeadPoseFamily {
    @Override
    public String name() {
        return "fsanet";
    }

    @Override
    public String expects() {
        return "[1, 3]";
    }

    @Override
    public Match match(Model model) {
        return matchByShape(model, List.of(new long[] {1, 3}));
    }

    @Override
    public Preprocessing preprocessing() {
        return Preprocessing.of(64, 64, Fit.STRETCH, ChannelOrder.BGR)
                .withMean(127.5)
                .withScale(128);
    }

    @Override
    public Orientation read(Map<String, Tensor> outputs) {
        Tensor angles = outputs.values().iterator().next();
        return new Orientation(new Angles(angles.getDouble(0), angles.getDouble(1), angles.getDouble(2)), List.of());
    }
}
