package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.cli.args.InputFiles;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Cuts a source into JSON records. Their bytes stay as they are, so the job is the one judge of a record. */
final class JsonRecords {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int MAX_DOCUMENT_BYTES = 256 << 20;

    private JsonRecords() {}

    /** Sends the lines of JSON Lines or a pipe, or the objects of any other file. Returns whether none was refused. */
    static boolean send(Source source, Consumer<byte[]> sender) throws IOException {
        Path file = source.file();
        if (file == null) {
            return sendLines(System.in, source, sender);
        } else if (!source.isFile() || file.toString().matches("(?is).*\\.(jsonl|ndjson)")) {
            try (InputStream in = Files.newInputStream(file)) {
                return sendLines(in, source, sender);
            }
        }
        boolean allSent = true;
        int number = 1;
        for (byte[] record : objectsIn(InputFiles.read(file, MAX_DOCUMENT_BYTES))) {
            allSent &= trySending(record, sender, source, number++);
        }
        return allSent;
    }

    /** The objects of an array, or those that follow one another. Anything else is one record. */
    static List<byte[]> objectsIn(byte[] document) {
        List<byte[]> objects = new ArrayList<>();
        try (JsonParser in = JSON.createParser(document)) {
            boolean array = in.nextToken() == JsonToken.START_ARRAY;
            JsonToken token = array ? in.nextToken() : in.currentToken();
            // The parser knows no offsets in an encoding other than UTF-8.
            for (; token == JsonToken.START_OBJECT && offset(in) >= 0; token = in.nextToken()) {
                int from = offset(in);
                in.skipChildren();
                objects.add(Arrays.copyOfRange(document, from, offset(in) + 1));
            }
            boolean ended = array ? token == JsonToken.END_ARRAY && in.nextToken() == null : token == null;
            return ended ? objects : List.of(document);
        } catch (IOException broken) {
            return List.of(document);
        }
    }

    private static int offset(JsonParser in) {
        return (int) in.currentTokenLocation().getByteOffset();
    }

    private static boolean sendLines(InputStream in, Source source, Consumer<byte[]> sender) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(in, ISO_8859_1));
        boolean allSent = true;
        long number = 1;
        for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
            allSent &= line.isBlank() || trySending(line.getBytes(ISO_8859_1), sender, source, number);
        }
        return allSent;
    }

    private static boolean trySending(byte[] record, Consumer<byte[]> sender, Source source, long number) {
        try {
            sender.accept(record);
            return true;
        } catch (RecordException e) {
            Terminal.note("millrace: " + source + ":" + number + " was not sent: " + e.getMessage());
            return false;
        }
    }
}
