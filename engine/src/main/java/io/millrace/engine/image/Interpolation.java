package io.millrace.engine.image;

/** How pixels are computed when a picture is resized. A model answers best with the one that it was trained with. */
public enum Interpolation {
    /** OpenCV's {@code INTER_LINEAR}: the four nearest pixels, with no antialiasing. */
    BILINEAR,
    /** Pillow's and torchvision's {@code BILINEAR}, which widens its filter when it scales down. */
    ANTIALIASED_BILINEAR,
    /** Pillow's and torchvision's {@code BICUBIC}. */
    ANTIALIASED_BICUBIC,
    /** Pillow's {@code LANCZOS}. */
    ANTIALIASED_LANCZOS,
    /** The pixel under each new pixel's centre. */
    NEAREST
}
