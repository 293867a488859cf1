package io.millrace.engine.image;

/** The TIFF tags that are read, in ascending order, each with the most values that it may have. */
enum TiffTag {
    IMAGE_WIDTH(256, 1),
    IMAGE_LENGTH(257, 1),
    BITS_PER_SAMPLE(258, TiffFile.MAX_SAMPLES),
    COMPRESSION(259, 1),
    PHOTOMETRIC_INTERPRETATION(262, 1),
    FILL_ORDER(266, 1),
    STRIP_OFFSETS(273, TiffSegments.MAX_COUNT),
    ORIENTATION(274, 1),
    SAMPLES_PER_PIXEL(277, 1),
    ROWS_PER_STRIP(278, 1),
    STRIP_BYTE_COUNTS(279, TiffSegments.MAX_COUNT),
    PLANAR_CONFIGURATION(284, 1),
    T4_OPTIONS(292, 1),
    T6_OPTIONS(293, 1),
    PREDICTOR(317, 1),
    COLOR_MAP(320, 3 << 16),
    TILE_WIDTH(322, 1),
    TILE_LENGTH(323, 1),
    TILE_OFFSETS(324, TiffSegments.MAX_COUNT),
    TILE_BYTE_COUNTS(325, TiffSegments.MAX_COUNT),
    INK_SET(332, 1),
    EXTRA_SAMPLES(338, TiffFile.MAX_SAMPLES),
    SAMPLE_FORMAT(339, TiffFile.MAX_SAMPLES),
    JPEG_TABLES(347, 1 << 16),
    JPEG_INTERCHANGE_FORMAT(513, 1),
    JPEG_INTERCHANGE_FORMAT_LENGTH(514, 1),
    YCBCR_COEFFICIENTS(529, 3),
    YCBCR_SUBSAMPLING(530, 2),
    YCBCR_POSITIONING(531, 1),
    REFERENCE_BLACK_WHITE(532, 6);

    final int id;
    final int maxCount;

    TiffTag(int id, int maxCount) {
        this.id = id;
        this.maxCount = maxCount;
    }
}
