package io.millrace.engine.image;

import static java.util.Objects.requireNonNull;

import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.Map;
import org.apache.fontbox.ttf.CmapLookup;
import org.apache.fontbox.ttf.GlyphData;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.apache.pdfbox.io.RandomAccessReadBuffer;

/**
 * Roboto's letters as outlines, one unit high. Java's own text drawing needs FreeType and an installed font even to load
 * a font file, and a slim container has neither. A character that Roboto lacks becomes a question mark.
 */
final class Typeface {
    static final Typeface ROBOTO = new Typeface("/com/formdev/flatlaf/fonts/roboto/Roboto-Medium.ttf");

    private record Glyph(Shape outline, double advance) {}

    private final TrueTypeFont font;
    private final CmapLookup characters;
    private final Map<Integer, Glyph> glyphs = new HashMap<>();

    private Typeface(String resource) {
        try (InputStream file = requireNonNull(Typeface.class.getResourceAsStream(resource), resource)) {
            font = new TTFParser().parse(new RandomAccessReadBuffer(file));
            characters = font.getUnicodeCmapLookup();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    double width(String text) {
        return plain(text)
                .codePoints()
                .mapToDouble(letter -> glyph(letter).advance())
                .sum();
    }

    /** The text at a size in pixels, from the left end of its baseline. */
    Shape outline(String text, double size, double x, double y) {
        Path2D path = new Path2D.Double();
        AffineTransform place = new AffineTransform(size, 0, 0, size, x, y);
        plain(text).codePoints().mapToObj(this::glyph).forEach(glyph -> {
            path.append(glyph.outline().getPathIterator(place), false);
            place.translate(glyph.advance(), 0);
        });
        return path;
    }

    /** One line, with each accent joined to its letter. */
    private static String plain(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC).replaceAll("\\p{Cc}", " ");
    }

    private synchronized Glyph glyph(int letter) {
        int id = characters.getGlyphId(letter);
        return glyphs.computeIfAbsent(id == 0 ? characters.getGlyphId('?') : id, this::read);
    }

    private Glyph read(int id) {
        try {
            double scale = 1.0 / font.getUnitsPerEm();
            GlyphData data = font.getGlyph().getGlyph(id);
            Shape outline = data == null ? new Path2D.Double() : data.getPath();
            return new Glyph(
                    AffineTransform.getScaleInstance(scale, -scale).createTransformedShape(outline),
                    font.getAdvanceWidth(id) * scale);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
