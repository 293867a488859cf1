package io.millrace.engine.image;

import com.twelvemonkeys.imageio.plugins.jpeg.JPEGImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.webp.WebPImageReaderSpi;
import java.util.List;
import javax.imageio.spi.IIORegistry;
import javax.imageio.spi.ImageReaderSpi;
import javax.imageio.spi.ImageReaderWriterSpi;
import javax.imageio.spi.ImageWriterSpi;
import javax.imageio.spi.ServiceRegistry;

/**
 * The image readers and writers. None is put into ImageIO's registry, which outlives a Flink job and would keep its
 * class loader, and none is taken from there but the JDK's own, which cannot be had in another way.
 */
final class Codecs {
    static final ImageReaderSpi JPEG = jpeg();
    static final ImageReaderSpi PNG = builtIn(ImageReaderSpi.class, "png");
    static final ImageReaderSpi BMP = builtIn(ImageReaderSpi.class, "bmp");
    static final ImageReaderSpi WEBP = new WebPImageReaderSpi();
    static final ImageReaderSpi TIFF = new TIFFImageReaderSpi();
    static final ImageWriterSpi JPEG_WRITER = builtIn(ImageWriterSpi.class, "jpeg");
    static final ImageWriterSpi PNG_WRITER = builtIn(ImageWriterSpi.class, "png");

    private Codecs() {}

    /** TwelveMonkeys wraps the JDK's reader, which it looks for in the registry that it joins. */
    private static ImageReaderSpi jpeg() {
        ServiceRegistry own =
                new ServiceRegistry(List.<Class<?>>of(ImageReaderSpi.class).iterator());
        ImageReaderSpi wrapper = new JPEGImageReaderSpi();
        own.registerServiceProvider(builtIn(ImageReaderSpi.class, "jpeg"));
        own.registerServiceProvider(wrapper);
        return wrapper;
    }

    private static <T extends ImageReaderWriterSpi> T builtIn(Class<T> kind, String format) {
        // On first use the registry takes in every plug-in that the thread's class loader can see.
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        try {
            ServiceRegistry.Filter wanted =
                    provider -> provider.getClass().getModule().equals(kind.getModule())
                            && List.of(kind.cast(provider).getFormatNames()).contains(format);
            return IIORegistry.getDefaultInstance()
                    .getServiceProviders(kind, wanted, false)
                    .next();
        } finally {
            thread.setContextClassLoader(usual);
        }
    }
}
