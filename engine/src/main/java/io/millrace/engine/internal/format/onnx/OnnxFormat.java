package io.millrace.engine.internal.format.onnx;

import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.onnx.OnnxReader;
import java.util.List;
import java.util.Locale;

/** ONNX files, with their weights inside or in external data files. */
public final class OnnxFormat implements Format {
    @Override
    public String name() {
        return "ONNX";
    }

    @Override
    public boolean isEntry(String fileName) {
        return fileName.toLowerCase(Locale.ROOT).endsWith(".onnx");
    }

    @Override
    public ImportedModel read(String entry, ModelFiles files) {
        OnnxReader.Decoded model = OnnxReader.read(files.map(entry), files::map, files.limits());
        return new ImportedModel(model.graph(), model.metadata(), List.of());
    }
}
