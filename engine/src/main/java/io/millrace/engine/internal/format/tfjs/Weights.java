package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The contents of a model's {@code Const} nodes, by node name. Each is decoded when it is first asked for. */
final class Weights {
    private static final Map<String, DataType> STORED_TYPES = Map.of(
            "float32", DataType.FLOAT32,
            "int32", DataType.INT32,
            "bool", DataType.BOOL,
            "uint8", DataType.UINT8,
            "uint16", DataType.UINT16,
            "float16", DataType.FLOAT16,
            "complex64", DataType.FLOAT64);

    private record Place(Wire.Weight weight, Shards shards, long offset, int sizeBytes) {}

    private final Map<String, Place> places = new HashMap<>();
    private final Map<String, Tensor> decoded = new HashMap<>();

    Weights(List<Wire.WeightGroup> manifest, ModelFiles files) {
        List<String> paths = manifest.stream()
                .flatMap(group -> group.getPathsList().stream())
                .toList();
        List<String> missing =
                paths.stream().filter(path -> !files.exists(path)).toList();
        if (!missing.isEmpty()) {
            throw new ModelException("weight files are missing: " + Shards.quoted(missing));
        }
        if (paths.stream().map(path -> Path.of(path).normalize()).distinct().count() < paths.size()) {
            throw new ModelException("the manifest names a weight file twice");
        }
        manifest.forEach(group -> locate(group, files));
    }

    /** The weight as {@code float32}, {@code int64} or {@code bool}. */
    Tensor get(String name) {
        Place place = places.get(name);
        if (place == null) {
            throw new ModelException("the manifest has no numbers for the constant '" + name + "'");
        }
        return decoded.computeIfAbsent(name, key -> decode(place));
    }

    private void locate(Wire.WeightGroup group, ModelFiles files) {
        Shards shards = new Shards(group.getPathsList(), files);
        long offset = 0;
        for (Wire.Weight weight : group.getWeightsList()) {
            int sizeBytes = sizeBytes(weight, files.limits().maxTensorBytes());
            if (weight.getDtype().equals("string")) {
                for (int i = 0; i < sizeBytes; i++) {
                    offset += Integer.BYTES
                            + Integer.toUnsignedLong(
                                    shards.read(offset, Integer.BYTES).getInt());
                }
            } else {
                places.put(weight.getName(), new Place(weight, shards, offset, sizeBytes));
                offset += sizeBytes;
            }
        }
        shards.expect(offset);
    }

    /** The size in the shards; for strings, which each begin with their own size, the number of them. */
    private static int sizeBytes(Wire.Weight weight, long maxBytes) {
        long[] shape = shape(weight);
        if (weight.getShapeList().stream().anyMatch(length -> length < 0 || length > maxBytes)
                || DataType.FLOAT32.sizeBytes(shape) > maxBytes) {
            throw new ModelException("the weight '" + weight.getName() + "' has the shape " + weight.getShapeList()
                    + ", which is not between 0 and the limit of " + maxBytes + " bytes");
        }
        return Math.toIntExact(
                (weight.getDtype().equals("string") ? DataType.UINT8 : storedType(weight)).sizeBytes(shape));
    }

    private static DataType storedType(Wire.Weight weight) {
        String name = weight.hasQuantization() ? weight.getQuantization().getDtype() : weight.getDtype();
        DataType type = STORED_TYPES.get(name);
        if (type == null) {
            throw new ModelException("the weight '" + weight.getName() + "' has the unknown type '" + name + "'");
        }
        return type;
    }

    private static Tensor decode(Place place) {
        Wire.Weight weight = place.weight();
        Tensor stored =
                Tensor.wrap(storedType(weight), place.shards().read(place.offset(), place.sizeBytes()), shape(weight));
        DataType type =
                switch (weight.getDtype()) {
                    case "float32" -> DataType.FLOAT32;
                    case "int32" -> DataType.INT64;
                    case "bool" -> DataType.BOOL;
                    default -> throw new UnsupportedFeatureException("dtype '" + weight.getDtype() + "'");
                };
        return weight.hasQuantization() && !stored.type().isFloating()
                ? dequantize(stored, weight, type)
                : stored.cast(type);
    }

    private static Tensor dequantize(Tensor stored, Wire.Weight weight, DataType type) {
        Wire.Weight.Quantization line = weight.getQuantization();
        if (!line.hasMin() || !line.hasScale() || type == DataType.BOOL) {
            throw new ModelException("the quantised weight '" + weight.getName() + "' lacks its 'min' or 'scale'");
        }
        ByteBuffer values = ByteBuffer.allocate(Math.toIntExact(type.sizeBytes(stored.shape())))
                .order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0, count = stored.count(); i < count; i++) {
            double value = stored.getDouble(i) * line.getScale() + line.getMin();
            if (type.isFloating()) {
                values.putFloat((float) value);
            } else {
                values.putLong(Math.round(value));
            }
        }
        return Tensor.wrap(type, values.flip(), stored.shape());
    }

    private static long[] shape(Wire.Weight weight) {
        return weight.getShapeList().stream().mapToLong(Long::longValue).toArray();
    }
}
