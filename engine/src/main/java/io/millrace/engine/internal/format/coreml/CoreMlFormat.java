package io.millrace.engine.internal.format.coreml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.format.ModelFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;

/** Core ML's ML programs: a package, the {@code .mlmodel} inside one, or a compiled model. */
public final class CoreMlFormat implements Format {
    private static final String MANIFEST = "Manifest.json";
    private static final String TEXT = "model.mil";
    private static final String COMPILED = "coremldata.bin";
    private static final Pattern ENTRY = Pattern.compile("(?i).*\\.(mlpackage|mlmodelc?|mil)");

    private static final int MAX_HEADER_BYTES = 512;

    @Override
    public String name() {
        return "Core ML";
    }

    @Override
    public boolean isEntry(String fileName) {
        return ENTRY.matcher(fileName).matches() || fixedEntries().contains(fileName);
    }

    @Override
    public List<String> fixedEntries() {
        return List.of(MANIFEST, TEXT, COMPILED);
    }

    @Override
    public ImportedModel read(String entry, ModelFiles files) {
        PipelineImporter pipeline = new PipelineImporter(files.limits());
        if (entry.equals(COMPILED) || entry.endsWith(".mil")) {
            addCompiled(pipeline, entry.equals(COMPILED) ? TEXT : entry, files);
        } else {
            String path = entry.equals(MANIFEST) ? rootModel(files) : entry;
            pipeline.add(model(path, files), new Weights(files, path.substring(0, path.lastIndexOf('/') + 1)));
        }
        return pipeline.imported();
    }

    private static void addCompiled(PipelineImporter pipeline, String entry, ModelFiles files) {
        if (!files.exists(entry)) {
            throw new ModelException(
                    files.exists("model0/" + COMPILED)
                            ? "this is a compiled pipeline; give the .mlpackage that it was compiled from"
                            : files.exists("model.espresso.net")
                                    ? PipelineImporter.OLDER_TYPE
                                    : "the file '" + entry + "' is missing");
        }
        Block main = MilTextParser.read(new String(files.bytes(entry), UTF_8), new Weights(files, ""), files.limits());
        pipeline.add(
                main,
                files.exists(COMPILED) ? description(files.map(COMPILED)) : Wire.Description.getDefaultInstance());
    }

    /**
     * Finds the model description in {@code coremldata.bin}. Only it says which inputs are images, and it holds the
     * metadata. The header before it is not documented, so this scans for a length that is followed by a valid
     * description.
     */
    private static Wire.Description description(ByteBuffer compiled) {
        for (int at = Long.BYTES; at < Math.min(compiled.limit(), MAX_HEADER_BYTES); at++) {
            long sizeBytes = compiled.getLong(at - Long.BYTES);
            if (sizeBytes > 0 && sizeBytes <= compiled.limit() - at) {
                Wire.Description found = parsed(compiled.slice(at, (int) sizeBytes));
                if (found.getInputCount() + found.getFunctionCount() > 0) {
                    return found;
                }
            }
        }
        return Wire.Description.getDefaultInstance();
    }

    private static Wire.Description parsed(ByteBuffer candidate) {
        try {
            return Wire.Description.parseFrom(candidate);
        } catch (InvalidProtocolBufferException e) {
            return Wire.Description.getDefaultInstance();
        }
    }

    private static String rootModel(ModelFiles files) {
        try {
            JsonNode manifest = new ObjectMapper().readTree(files.bytes(MANIFEST));
            JsonNode root = manifest.path("itemInfoEntries")
                    .path(manifest.path("rootModelIdentifier").asText());
            if (!root.hasNonNull("path")) {
                throw new ModelException("'" + MANIFEST + "' names no Core ML model");
            }
            return "Data/" + root.path("path").asText();
        } catch (IOException e) {
            throw new ModelException("'" + MANIFEST + "' is not valid JSON", e);
        }
    }

    private static Wire.Model model(String path, ModelFiles files) {
        CodedInputStream in = CodedInputStream.newInstance(files.map(path));
        in.setRecursionLimit(files.limits().maxNesting());
        try {
            return Wire.Model.parseFrom(in);
        } catch (IOException e) {
            throw new ModelException(
                    "'" + path + "' is cut off, damaged or nested past the limit of "
                            + files.limits().maxNesting() + " levels",
                    e);
        }
    }
}
