package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** The {@code .bin} file, from which every constant is a slice. */
final class Weights {
    private final ByteBuffer bytes;

    private Weights(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** The file has no checksum, but it must end with the last constant, which detects another model's file. */
    static Weights open(String name, ModelFiles files, XmlElement net) {
        long endBytes = endBytes(net);
        if (endBytes == 0) {
            return new Weights(ByteBuffer.allocate(0));
        }
        if (files.sizeBytes(name) > endBytes) {
            throw new ModelException("'" + name + "' has " + files.sizeBytes(name) + " bytes, but the model wants "
                    + endBytes + "; it belongs to another model, or to another precision of this one");
        }
        return new Weights(files.map(name, 0, endBytes));
    }

    /** The tensor of a {@code Const} layer, uncopied. */
    Tensor tensor(Layer constant, DataType type) {
        int offset = Math.toIntExact(constant.data().integer("offset", -1));
        // An empty tensor is given one byte.
        int sizeBytes = type.sizeBytes(constant.shape()) == 0
                ? 0
                : Math.toIntExact(constant.data().integer("size", -1));
        return Tensor.wrap(type, bytes.slice(offset, sizeBytes), constant.shape());
    }

    private static long endBytes(XmlElement xml) {
        if (!xml.tag().equals("layer") || !xml.get("type").equals("Const")) {
            return xml.children().stream().mapToLong(Weights::endBytes).max().orElse(0);
        }
        Layer constant = new Layer(xml, List.of(), Set.of());
        try {
            return constant.data().integer("offset", 0) + constant.data().integer("size", 0);
        } catch (NumberFormatException e) {
            throw constant.malformed(e);
        }
    }
}
