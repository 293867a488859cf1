package io.millrace.engine.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.RecordDeadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A format that is read, recognised by a file's first bytes and never by its name. */
record FileFormat(String name, Pattern signature, Decoder decoder) {
    /** Decodes one format. It reports damage by any exception, and a file that is cut off by an {@link EOFException}. */
    interface Decoder {
        Picture decode(byte[] file, SizeLimit limit) throws IOException;
    }

    private static final int HEAD_BYTES = 40;

    private static final List<FileFormat> ALL = List.of(
            new FileFormat("JPEG", start("\\xff\\xd8"), JpegFile::decode),
            new FileFormat("PNG", start("\\x89PNG.{4}"), PngFile::decode),
            new FileFormat("WebP", start("RIFF.{4}WEBP"), WebpFile::decode),
            new FileFormat("BMP", start("BM.{13}\\x00{3}"), BmpFile::decode),
            new FileFormat("GIF", start("GIF8[79]a"), GifFile::decode),
            new FileFormat("TIFF", start("II[*+]\\x00|MM\\x00[*+]"), TiffFile::decode));

    /** What people send in place of those, with what to do about it. The first match counts. */
    private static final List<Map.Entry<Pattern, String>> OTHERS = List.of(
            Map.entry(start(".{4}ftyp.*avi[fs]"), "AVIF; convert it to JPEG"),
            Map.entry(start(".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)"), "HEIC; convert it to JPEG"),
            Map.entry(
                    start(".{4}ftyp|\\x1aE\\xdf\\xa3|RIFF.{4}AVI"),
                    "a video; set kafka.format to video, or send its frames as `millrace feed` does"),
            Map.entry(start("\\xff\\x0a|.{4}JXL "), "JPEG XL; convert it to JPEG"),
            Map.entry(start(".{4}jP  |\\xffO\\xffQ"), "JPEG 2000; convert it to JPEG"),
            Map.entry(start("\\s*\\{"), "JSON; set kafka.image-field to the field that holds the picture"),
            Map.entry(start("/9j/|iVBOR|data:image/"), "base64 text; send the picture's own bytes"));

    static FileFormat of(byte[] file) {
        String head = new String(file, 0, Math.min(file.length, HEAD_BYTES), ISO_8859_1);
        return ALL.stream()
                .filter(format -> format.signature.matcher(head).lookingAt())
                .findFirst()
                .orElseThrow(() -> new RecordException(FailureKind.UNSUPPORTED_FORMAT, describe(head)));
    }

    /** Decodes a file of this format, or throws a {@link RecordException}. */
    Picture decode(byte[] file, Limits limits) {
        try {
            return decoder.decode(file, SizeLimit.of(limits, file.length));
        } catch (RecordException e) {
            throw e;
        } catch (IOException | RuntimeException | AssertionError | StackOverflowError e) {
            // The readers wrap what the deadline throws at them.
            RecordDeadline.current().check();
            boolean cutOff = e instanceof EOFException
                    || e instanceof BufferUnderflowException
                    || e.getCause() instanceof EOFException;
            String reason = cutOff ? "is cut off" : "is damaged: " + Objects.toString(e.getMessage(), e.toString());
            throw new RecordException(FailureKind.CORRUPT, "the " + name + " " + reason, e);
        }
    }

    /** The refusal of a valid file, whose variant is named like {@code "a TIFF with Zstandard compression"}. */
    static RecordException unsupported(String variant) {
        return new RecordException(
                FailureKind.UNSUPPORTED_FORMAT, "this is " + variant + "; convert it to PNG or JPEG");
    }

    /** Returns a position in a file, or throws if it lies past the end. */
    static int within(byte[] file, long position) throws EOFException {
        if (position < 0 || position > file.length) {
            throw new EOFException();
        }
        return (int) position;
    }

    private static String describe(String head) {
        return OTHERS.stream()
                .filter(other -> other.getKey().matcher(head).lookingAt())
                .map(other -> "this is " + other.getValue())
                .findFirst()
                .orElse("not a picture in any of these formats: "
                        + ALL.stream().map(FileFormat::name).collect(Collectors.joining(", ")));
    }

    private static Pattern start(String regex) {
        return Pattern.compile(regex, Pattern.DOTALL);
    }
}
