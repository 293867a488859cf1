package io.millrace.engine.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.format.coreml.CoreMlFormat;
import io.millrace.engine.internal.format.onnx.OnnxFormat;
import io.millrace.engine.internal.format.openvino.OpenVinoFormat;
import io.millrace.engine.internal.format.tfjs.TfjsFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The formats that Millrace reads, and how to tell which one a file is in. */
final class Formats {
    static final Format ONNX = new OnnxFormat();

    static final List<Format> ALL = List.of(ONNX, new OpenVinoFormat(), new TfjsFormat(), new CoreMlFormat());

    /** Formats that are not supported, by extension, each with advice on how to convert it. */
    private static final Map<String, String> FOREIGN = Map.of(
            "pt|pth|ckpt|torchscript|pt2|safetensors",
            "a PyTorch file; export it with torch.onnx.export, or with `yolo export format=onnx`",
            "engine|trt|plan",
            "a TensorRT engine; give the ONNX file that it was built from",
            "tflite",
            "a TensorFlow Lite file; convert it with `python -m tf2onnx.convert --tflite`",
            "h5|keras",
            "a Keras file; export it with model.export(path, format='onnx')",
            "pb",
            "a TensorFlow graph; convert it with `python -m tf2onnx.convert`, or with tensorflowjs_converter",
            "bin",
            "a file of weights; give the .xml or model.json that belongs to it, or export the model to ONNX",
            "zip|tar|gz|tgz",
            "an archive; unpack it, and give the model inside");

    private Formats() {}

    static boolean isEntry(String name) {
        return name.endsWith(EngineFile.EXTENSION) || ALL.stream().anyMatch(format -> format.isEntry(name));
    }

    /**
     * The entry files that really are models. If none is, all are returned, so that the import can say what is wrong.
     */
    static List<String> models(List<String> entries, ModelFiles files) {
        List<String> models = entries.stream()
                .filter(name -> entries.size() > 1
                        && ALL.stream().allMatch(format -> !format.isEntry(name) || format.isModel(name, files)))
                .toList();
        return models.isEmpty() ? entries : models;
    }

    /** The format of an entry file, by its name or else by its first bytes. */
    static Format of(String name, byte[] head) {
        String start = new String(head, ISO_8859_1);
        if (start.isEmpty()) {
            throw new ModelException("the file is empty");
        }
        // A PyTorch checkpoint under any name: a zip archive around a pickle, or a bare pickle.
        boolean pickled = (start.startsWith("PK") && start.contains(".pkl")) || start.startsWith("\u0080\u0002");
        String effective = pickled ? "model.pt" : name;
        // A prescribed file name wins over an extension: Core ML's Manifest.json is not a TensorFlow.js model.
        Optional<Format> named = Stream.concat(
                        ALL.stream().filter(format -> format.fixedEntries().contains(effective)),
                        ALL.stream().filter(format -> format.isEntry(effective)))
                .findFirst();
        if (named.isPresent()) {
            return named.get();
        }
        FOREIGN.forEach((extensions, advice) -> {
            if (effective.matches("(?i).*\\.(" + extensions + ")")) {
                throw new ModelException("this is " + advice);
            }
        });
        // ONNX has no magic number, but begins with the tag of its version.
        if (head[0] == 0x08) {
            return ONNX;
        }
        throw new ModelException("not a model in any of these formats: "
                + ALL.stream().map(Format::name).collect(Collectors.joining(", ")) + ", or an engine file");
    }
}
