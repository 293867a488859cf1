package io.millrace.engine.task.anomaly;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The resize and centre crop that anomalib puts at the start of the graph from release 1.0. Nothing else records them,
 * and without them the map could not be laid over the picture.
 */
final class GraphTransform {
    private static final Set<String> STEPS =
            Set.of("Resize", "Slice", "Reshape", "Cast", "Identity", "Add", "Sub", "Mul", "Div");
    /** A graph that takes any size is given the picture as it is, up to this many pixels a side. */
    private static final int MAX_SIDE = 2048;

    private final Model model;
    private final TensorSpec input;
    /** The resizes and slices that the picture passes before the network proper, in order. */
    private final List<Node> steps = new ArrayList<>();

    GraphTransform(Model model) {
        this.model = model;
        input = Preprocessing.pictureInput(model);
        Map<String, List<Node>> consumers = model.graph().consumers();
        for (String value = input.name(); ; ) {
            List<Node> readers = consumers.getOrDefault(value, List.of()).stream()
                    .filter(node -> !node.op().equals("Shape"))
                    .toList();
            if (readers.size() != 1 || !STEPS.contains(readers.get(0).op())) {
                break;
            }
            Node node = readers.get(0);
            if (node.op().equals("Resize") || node.op().equals("Slice")) {
                steps.add(node);
            }
            value = node.output();
        }
    }

    boolean resizes() {
        return !steps.isEmpty() && steps.get(0).op().equals("Resize");
    }

    InputTransform transform() {
        List<Box> wide = sizes(640, 480);
        List<Box> tall = sizes(480, 640);
        Box crop = crop(wide);
        if (!crop.equals(crop(tall))) {
            throw model.refusal(
                    "what its centre crop keeps depends on the picture's size; export it with an input_size");
        }
        // A larger one is first resized as the graph would, which differs only by rounding to bytes and saves memory.
        Preprocessing how =
                resizes() && isPlainBilinear(steps.get(0)) && wide.get(1).equals(tall.get(1))
                        ? InputTransform.stretched(
                                (int) wide.get(1).width(), (int) wide.get(1).height())
                        : Preprocessing.of(MAX_SIDE, MAX_SIDE, Fit.SHRINK, ChannelOrder.RGB);
        return new InputTransform(
                how.withScale(255),
                InputTransform.WHOLE,
                crop,
                input.accepts(1, 3, 480, 640) && input.accepts(1, 3, 640, 480) ? MAX_SIDE : 0);
    }

    /** The size of the input, which is the given one where it is dynamic, and then the size after each step. */
    private List<Box> sizes(int width, int height) {
        long[] shape = {1, 3, height, width};
        for (int axis = 0; axis < input.rank(); axis++) {
            shape[axis] = input.shape()[axis] < 0 ? shape[axis] : input.shape()[axis];
        }
        List<Tensor> tensors = new ArrayList<>(List.of(Tensor.zeros(input.type(), shape)));
        if (!steps.isEmpty()) {
            List<String> names = steps.stream().map(Node::output).toList();
            Map<String, Tensor> values = Probe.evaluate(model.graph(), Map.of(input.name(), tensors.get(0)), names);
            names.forEach(name -> tensors.add(values.get(name)));
        }
        return tensors.stream()
                .map(tensor -> new Box(0, 0, tensor.length(-1), tensor.length(-2)))
                .toList();
    }

    private Box crop(List<Box> sizes) {
        Box crop = InputTransform.WHOLE;
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).op().equals("Slice")) {
                Box before = sizes.get(i);
                Box after = sizes.get(i + 1);
                double left = Math.rint((before.width() - after.width()) / 2);
                double top = Math.rint((before.height() - after.height()) / 2);
                crop = new Box(left, top, left + after.width(), top + after.height())
                        .scaled(1 / before.width(), 1 / before.height())
                        .within(crop);
            }
        }
        return crop;
    }

    private static boolean isPlainBilinear(Node resize) {
        return resize.text("mode", "nearest").equals("linear")
                && resize.integer("antialias", 0) == 0
                && Set.of("half_pixel", "pytorch_half_pixel")
                        .contains(resize.text("coordinate_transformation_mode", "half_pixel"));
    }
}
