package io.millrace.cli.args;

import io.millrace.engine.Model;
import picocli.CommandLine.Parameters;

/** The model that a command works on. */
public final class ModelArgument {
    public static final String DESCRIPTION =
            "A file or folder of ONNX, OpenVINO IR, TensorFlow.js or Core ML, an engine file, an https:// URL, or hf://owner/repo/path[@revision].";

    @Parameters(index = "0", paramLabel = "MODEL", description = DESCRIPTION)
    private String location = "";

    public String location() {
        return location;
    }

    public Model read() {
        return Model.read(location);
    }
}
