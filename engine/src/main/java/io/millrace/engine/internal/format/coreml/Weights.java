package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/** Decodes a program's constants, from literals or from blobs in its weight files, and enforces the size limit. */
final class Weights {
    private static final String MODEL_FOLDER = "@model_path/";
    private static final int BLOB_MAGIC = 0xDEADBEEF;
    private static final int BLOB_HEADER_BYTES = 24;

    private final ModelFiles files;
    private final String folder;
    private final Map<String, ByteBuffer> mapped = new HashMap<>();

    /** The folder is the program's own: empty, or a path that ends in a slash. */
    Weights(ModelFiles files, String folder) {
        this.files = files;
        this.folder = folder;
    }

    /** Refuses a constant whose shape is dynamic or too large. */
    static void checkSize(TensorSpec constant, Limits limits) {
        if (!constant.isFixed()) {
            throw new ModelException("the constant " + constant + " has no fixed shape");
        }
        if (constant.type().sizeBytes(constant.shape()) > limits.maxTensorBytes()) {
            throw new ModelException(
                    "the constant " + constant + " is past the limit of " + limits.maxTensorBytes() + " bytes");
        }
    }

    Tensor ofNumbers(String name, ElementType element, long[] shape, double[] numbers) {
        TensorSpec spec = checked(name, element, shape);
        if (DataType.UINT8.sizeBytes(shape) != numbers.length) {
            throw new ModelException("the constant " + spec + " has " + numbers.length + " values");
        }
        return Tensor.of(numbers, shape).cast(spec.type());
    }

    Tensor ofBytes(String name, ElementType element, long[] shape, ByteBuffer bytes) {
        TensorSpec spec = checked(name, element, shape);
        if (element.sizeBytes(shape) != bytes.remaining()) {
            throw new ModelException("the constant " + spec + " has " + bytes.remaining() + " bytes");
        }
        return element.decode(bytes, shape);
    }

    /** A blob's header has a magic number, the element type, the size and the offset of the data. */
    Tensor ofBlob(String name, ElementType element, long[] shape, String path, long offset) {
        TensorSpec spec = checked(name, element, shape);
        String file = path.startsWith(MODEL_FOLDER) ? folder + path.substring(MODEL_FOLDER.length()) : path;
        ByteBuffer header = part(file, offset, BLOB_HEADER_BYTES);
        long sizeBytes = element.sizeBytes(shape);
        if (header.getInt() != BLOB_MAGIC || header.getInt() != element.blobCode() || header.getLong() != sizeBytes) {
            throw new ModelException("'" + file + "' does not hold " + spec + " at offset " + offset
                    + "; it is damaged, or belongs to another model");
        }
        return element.decode(part(file, header.getLong(), sizeBytes), shape);
    }

    private TensorSpec checked(String name, ElementType element, long[] shape) {
        TensorSpec spec = TensorSpec.of(name, ComputeType.of(element.declared()), shape);
        checkSize(spec, files.limits());
        return spec;
    }

    private ByteBuffer part(String file, long offset, long sizeBytes) {
        ByteBuffer whole = mapped.computeIfAbsent(file, files::map);
        if (offset < 0 || offset > whole.limit() - sizeBytes) {
            throw new ModelException("'" + file + "' ends before the weights at offset " + offset
                    + "; it is cut off, or belongs to another model");
        }
        return whole.slice((int) offset, (int) sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
