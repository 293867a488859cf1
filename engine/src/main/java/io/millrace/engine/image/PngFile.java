package io.millrace.engine.image;

import static io.millrace.engine.image.FileFormat.within;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.CRC32;

/** Decodes a PNG from its critical chunks alone, so that compressed text and profiles are never inflated. */
final class PngFile {
    private static final int SIGNATURE_BYTES = 8;
    private static final Set<String> CRITICAL = Set.of("IHDR", "PLTE", "IDAT", "IEND");

    private PngFile() {}

    static Picture decode(byte[] file, SizeLimit limit) throws IOException {
        ByteBuffer numbers = ByteBuffer.wrap(file);
        ByteBuffer image = ByteBuffer.allocate(file.length).put(file, 0, SIGNATURE_BYTES);
        ByteBuffer exif = Exif.NONE;
        String type = "";
        for (int at = SIGNATURE_BYTES, end; !type.equals("IEND"); at = end) {
            type = new String(file, within(file, at + 8L) - 4, 4, ISO_8859_1);
            end = within(file, at + 12 + Integer.toUnsignedLong(numbers.getInt(at)));
            if (CRITICAL.contains(type)) {
                CRC32 checksum = new CRC32();
                checksum.update(file, at + 4, end - at - 8);
                if ((int) checksum.getValue() != numbers.getInt(end - 4)) {
                    throw new IOException("the checksum of its " + type + " chunk is wrong");
                }
                image.put(file, at, end - at);
            } else if (type.equals("eXIf")) {
                exif = numbers.slice(at + 8, end - at - 12);
            } else if (type.equals("CgBI")) {
                throw FileFormat.unsupported("Apple's CgBI variant of PNG");
            }
        }
        try (ImageIoReader reader = new ImageIoReader(Codecs.PNG, image.array())) {
            return reader.read(limit).upright(Exif.orientation(exif));
        }
    }
}
