package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Constants, and the operators that decompress weights. They are evaluated at import, so the graph has dense weights.
 */
final class WeightRules {
    private WeightRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("const", c -> c.value("val"));
        rules.add("constexpr_cast", c -> c.value("source_val"));
        rules.add("constexpr_affine_dequantize", c -> weights(c, affine(c)));
        rules.add("constexpr_blockwise_shift_scale", c -> weights(c, blockwise(c, c.tensor("data"))));
        rules.add("constexpr_lut_to_dense", c -> weights(c, palettised(c)));
        rules.add("constexpr_sparse_to_dense", c -> weights(c, dense(c, mask(c), c.tensor("nonzero_data"))));
        rules.addMultiOutput("constexpr_lut_to_sparse", WeightRules::sparsePalettised);
        rules.addMultiOutput("constexpr_sparse_blockwise_shift_scale", WeightRules::sparseBlockwise);
    }

    private static String weights(NodeContext c, Tensor tensor) {
        return c.state().graph().constant(tensor.cast(c.result().type()));
    }

    private static Tensor affine(NodeContext c) {
        Tensor data = c.tensor("quantized_data");
        int axis = c.axis(c.integer("axis"), data.rank());
        UnaryOperator<Tensor> alongAxis = vector -> vector.reshape(IntStream.range(0, data.rank())
                .mapToLong(i -> i == axis ? vector.count() : 1)
                .toArray());
        return scaled(c, data, alongAxis.apply(c.tensor("scale")), alongAxis.apply(c.tensor("zero_point")));
    }

    private static Tensor blockwise(NodeContext c, Tensor data) {
        Tensor scale = c.tensor("scale");
        return scaled(
                c, data, scale, c.has("offset") ? c.tensor("offset") : Tensor.zeros(DataType.INT8, scale.shape()));
    }

    private static Tensor scaled(NodeContext c, Tensor data, Tensor scale, Tensor offset) {
        Blocks scales = new Blocks(data.shape(), scale.shape());
        Blocks offsets = new Blocks(data.shape(), offset.shape());
        return generate(
                c,
                data.shape(),
                i -> (data.getDouble(i) - offset.getDouble(offsets.of(i))) * scale.getDouble(scales.of(i)));
    }

    /** Before iOS 18 there is one table, and the indices are packed into bytes. */
    private static Tensor palettised(NodeContext c) {
        Tensor tables = c.tensor("lut");
        if (!c.has("shape")) {
            return lookUp(c, c.tensor("indices"), tables);
        }
        Tensor indices = unpacked(c, "indices", Integer.numberOfTrailingZeros(tables.count()));
        float[] table = tables.floats();
        return generate(c, indices.shape(), i -> table[(int) indices.getLong(i)]);
    }

    /** Each block of indices has a table, whose entries are vectors that lie along {@code vector_axis}. */
    private static Tensor lookUp(NodeContext c, Tensor indices, Tensor tables) {
        int entries = tables.length(-2);
        int width = tables.length(-1);
        int axis = c.axis(c.integer("vector_axis", 0), indices.rank());
        long[] shape = indices.shape();
        shape[axis] *= width;
        int inner = (int) DataType.UINT8.sizeBytes(Arrays.copyOfRange(shape, axis + 1, shape.length));
        Blocks blocks = new Blocks(indices.shape(), Arrays.copyOf(tables.shape(), tables.rank() - 2));
        float[] values = tables.floats();
        return generate(c, shape, i -> {
            int row = i / inner;
            int at = row / width * inner + i % inner;
            int entry = Objects.checkIndex((int) indices.getLong(at), entries);
            return values[(blocks.of(at) * entries + entry) * width + row % width];
        });
    }

    private static Tensor mask(NodeContext c) {
        return c.has("shape") ? unpacked(c, "mask", 1) : c.tensor("mask");
    }

    private static Tensor unpacked(NodeContext c, String key, int bits) {
        long[] shape = c.integers("shape");
        checkSize(c, shape);
        if (bits < 1
                || bits > Byte.SIZE
                || (DataType.UINT8.sizeBytes(shape) * bits + 7) / 8
                        != c.tensor(key).sizeBytes()) {
            throw c.malformed("'" + key + "' does not fit its shape");
        }
        return ElementType.unpack(c.tensor(key).bytes(), bits, shape);
    }

    private static Tensor dense(NodeContext c, Tensor mask, Tensor nonzero) {
        PrimitiveIterator.OfInt next = IntStream.iterate(0, i -> i + 1).iterator();
        return generate(c, mask.shape(), i -> mask.getLong(i) == 0 ? 0 : nonzero.getDouble(next.nextInt()));
    }

    private static List<String> sparsePalettised(NodeContext c) {
        Tensor mask = c.tensor("indices_mask");
        c.refuseIf(c.tensor("lut").length(-1) != 1, "a table of vectors");
        return sparse(c, mask, lookUp(c, dense(c, mask, c.tensor("indices_nonzero_data")), c.tensor("lut")));
    }

    private static List<String> sparseBlockwise(NodeContext c) {
        Tensor mask = c.tensor("data_mask");
        return sparse(c, mask, blockwise(c, dense(c, mask, c.tensor("nonzero_data"))));
    }

    private static List<String> sparse(NodeContext c, Tensor mask, Tensor dense) {
        int[] kept = IntStream.range(0, mask.count())
                .filter(i -> mask.getLong(i) != 0)
                .toArray();
        Tensor nonzero = generate(c, new long[] {kept.length}, i -> dense.getDouble(kept[i]));
        return Stream.of(mask, nonzero).map(c.state().graph()::constant).toList();
    }

    /** A tensor from a function that is called once for each element, in row-major order. */
    private static Tensor generate(NodeContext c, long[] shape, IntToDoubleFunction element) {
        checkSize(c, shape);
        ByteBuffer data =
                ByteBuffer.allocate((int) DataType.FLOAT32.sizeBytes(shape)).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; data.hasRemaining(); i++) {
            data.putFloat((float) element.applyAsDouble(i));
        }
        return Tensor.wrap(DataType.FLOAT32, data.flip(), shape);
    }

    private static void checkSize(NodeContext c, long[] shape) {
        Weights.checkSize(
                TensorSpec.of(c.result().name(), DataType.FLOAT32, shape),
                c.state().limits());
    }

    /** A tensor cut into a grid of equal blocks, each of which has a scale or a table of its own. */
    private static final class Blocks {
        /** An axis with several blocks: the stride in elements from one block to the next, and the number of blocks. */
        private record Cut(int step, int count) {}

        private final List<Cut> cuts = new ArrayList<>();

        Blocks(long[] shape, long[] counts) {
            if (counts.length != shape.length
                    || IntStream.range(0, shape.length).anyMatch(i -> shape[i] % counts[i] != 0)) {
                throw new IllegalArgumentException(Arrays.toString(counts) + " blocks in " + Arrays.toString(shape));
            }
            for (int axis = 0; axis < shape.length; axis++) {
                if (counts[axis] > 1) {
                    long elements = DataType.UINT8.sizeBytes(Arrays.copyOfRange(shape, axis, shape.length));
                    cuts.add(new Cut((int) (elements / counts[axis]), (int) counts[axis]));
                }
            }
        }

        /** The block of an element, both in row-major order. */
        int of(int element) {
            int block = 0;
            for (Cut cut : cuts) {
                block = block * cut.count() + element / cut.step() % cut.count();
            }
            return block;
        }
    }
}
