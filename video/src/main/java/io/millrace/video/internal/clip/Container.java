package io.millrace.video.internal.clip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The containers that a clip may have. They are told by their first bytes, so that no other demuxer ever sees a record,
 * and their lengths are checked here, because FFmpeg takes most files that are cut off for shorter ones.
 */
public enum Container {
    MP4("MP4", "mov") {
        @Override
        boolean begins(ByteBuffer clip) {
            return clip.limit() >= 8 && FIRST_BOXES.contains(boxType(clip, 0));
        }

        @Override
        void checkLengths(ByteBuffer clip) {
            checkBoxes(clip, 0, clip.limit(), 0);
        }
    },
    MATROSKA("Matroska or WebM", "matroska") {
        @Override
        boolean begins(ByteBuffer clip) {
            return clip.limit() >= 4 && clip.getInt(0) == EBML_HEADER;
        }

        @Override
        void checkLengths(ByteBuffer clip) {
            checkElements(clip);
        }

        /** The segment follows the header, and states its size unless it was recorded live. */
        @Override
        boolean needsMore(ByteBuffer start, long sizeBytes) {
            variableInteger(start);
            long headerBytes = elementSize(start);
            if (headerBytes < 0 || headerBytes > start.remaining() - MAX_ELEMENT_START_BYTES) {
                return false;
            }
            start.position(start.position() + (int) headerBytes);
            return variableInteger(start) == SEGMENT && elementSize(start) > sizeBytes - start.position();
        }
    },
    MPEG_TS("MPEG-TS", "mpegts") {
        @Override
        boolean begins(ByteBuffer clip) {
            return packetBytes(clip) > 0;
        }

        @Override
        void checkLengths(ByteBuffer clip) {
            int packetBytes = packetBytes(clip);
            require(!needsMore(clip, clip.limit()), "is cut off");
            Map<Integer, Integer> videoCounters = new HashMap<>();
            for (int at = packetBytes - TS_PACKET_BYTES; at < clip.limit(); at += packetBytes) {
                require(clip.get(at) == TS_SYNC, "is damaged: a packet has lost its start");
                require(continues(clip.slice(at, TS_PACKET_BYTES), videoCounters), "is damaged: a packet is missing");
            }
        }

        @Override
        boolean needsMore(ByteBuffer start, long sizeBytes) {
            return sizeBytes % packetBytes(start) != 0;
        }

        /** A frame's last packet is filled up with an adaptation field, unless it happens to fit. Its first may have one. */
        @Override
        boolean mayBeCutOff(ByteBuffer clip) {
            return (clip.getInt(clip.limit() - TS_PACKET_BYTES) & 0x20) == 0
                    || clip.get(clip.limit() - TS_PACKET_BYTES + 1) >> 6 == 1;
        }
    };

    private static final Set<String> FIRST_BOXES = Set.of("ftyp", "styp", "moov", "mdat", "free", "wide", "moof");
    private static final Set<String> PARENT_BOXES = Set.of("moov", "trak", "mdia", "minf", "stbl", "moof", "traf");
    private static final int MAX_BOX_DEPTH = 8;
    private static final int EBML_HEADER = 0x1a45dfa3;
    private static final int SEGMENT = 0x18538067;
    private static final int CLUSTER = 0x1f43b675;
    private static final int MAX_ELEMENT_START_BYTES = 16;
    private static final int TS_PACKET_BYTES = 188;
    private static final byte TS_SYNC = 0x47;
    private static final int VIDEO_START_CODE = 0x1e0;

    private final String title;
    private final String demuxer;

    Container(String title, String demuxer) {
        this.title = title;
        this.demuxer = demuxer;
    }

    /** The container of a clip, or a {@link RecordException} if it has another or its lengths do not add up. */
    static Container of(byte[] clip) {
        for (Container container : values()) {
            if (container.begins(ByteBuffer.wrap(clip))) {
                container.checkLengths(ByteBuffer.wrap(clip));
                return container;
            }
        }
        throw new RecordException(
                FailureKind.UNSUPPORTED_FORMAT, "the record is not a video clip in MPEG-TS, MP4, Matroska or WebM");
    }

    /** Whether a whole recording, of FFmpeg's format by this name, has a cut that FFmpeg takes for its end. */
    public static boolean isCutOff(Path recording, String format) throws IOException {
        try (InputStream in = Files.newInputStream(recording)) {
            ByteBuffer start = ByteBuffer.wrap(in.readNBytes(1024));
            long sizeBytes = Files.size(recording);
            return Stream.of(values())
                    .filter(kind -> format.startsWith(kind.demuxer))
                    .anyMatch(kind -> kind.begins(start) && kind.needsMore(start, sizeBytes));
        }
    }

    /** FFmpeg's name for it. */
    String demuxer() {
        return demuxer;
    }

    abstract boolean begins(ByteBuffer clip);

    abstract void checkLengths(ByteBuffer clip);

    /** Whether a file that starts so must be longer than it is. FFmpeg itself tells that of MP4. */
    boolean needsMore(ByteBuffer start, long sizeBytes) {
        return false;
    }

    /** Whether a clip whose lengths add up may yet end in the middle of a frame. */
    boolean mayBeCutOff(ByteBuffer clip) {
        return false;
    }

    void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new RecordException(FailureKind.CORRUPT, "the " + title + " clip " + otherwise);
        }
    }

    /** FFmpeg builds an index for as many samples as a table claims, so a claim must be one that the bytes can hold. */
    void checkBoxes(ByteBuffer clip, int from, int to, int depth) {
        String mismatch = depth == 0 ? "is cut off" : "is damaged: its boxes do not fit together";
        int at = from;
        while (to - at >= 8) {
            long size = Integer.toUnsignedLong(clip.getInt(at));
            int body = at + (size == 1 ? 16 : 8);
            require(body <= to, mismatch);
            size = size == 1 ? clip.getLong(at + 8) : size == 0 ? to - at : size;
            require(size >= body - at && size <= to - at && depth <= MAX_BOX_DEPTH, mismatch);
            String type = boxType(clip, at);
            int end = at + (int) size;
            int count = body + (type.equals("stsz") ? 8 : 4);
            if (PARENT_BOXES.contains(type)) {
                checkBoxes(clip, body, end, depth + 1);
            } else if ((type.equals("stsz") || type.equals("trun")) && count + 4 <= end) {
                require(
                        Integer.toUnsignedLong(clip.getInt(count)) <= clip.limit(),
                        "is damaged: it lists more frames than it has bytes");
            }
            at = end;
        }
        // QuickTime may end a list of boxes with four zeros.
        require(at == to || depth > 0, mismatch);
    }

    /** Steps over each element, but into segments and clusters, whose sizes a live recording leaves open. */
    void checkElements(ByteBuffer clip) {
        while (clip.hasRemaining()) {
            long id = variableInteger(clip);
            long size = elementSize(clip);
            boolean parent = id == SEGMENT || id == CLUSTER;
            require(size <= clip.remaining() && (size >= 0 || parent), "is cut off");
            clip.position(clip.position() + (parent ? 0 : (int) size));
        }
    }

    /** Negative if it is left open. */
    long elementSize(ByteBuffer clip) {
        long marked = variableInteger(clip);
        long size = marked - Long.highestOneBit(marked);
        return size == Long.highestOneBit(marked) - 1 ? -1 : size;
    }

    /** EBML's number of 1 to 8 bytes, with the bit that marks its length. */
    long variableInteger(ByteBuffer clip) {
        require(clip.hasRemaining(), "is cut off");
        long value = clip.get() & 0xff;
        require(value != 0, "is damaged: an element has no length");
        int more = Long.numberOfLeadingZeros(value) - 56;
        require(clip.remaining() >= more, "is cut off");
        for (int i = 0; i < more; i++) {
            value = value << 8 | (clip.get() & 0xff);
        }
        return value;
    }

    private static String boxType(ByteBuffer clip, int at) {
        return new String(
                new byte[] {clip.get(at + 4), clip.get(at + 5), clip.get(at + 6), clip.get(at + 7)}, ISO_8859_1);
    }

    /**
     * Whether a packet of MPEG-TS follows the last of its stream, if that is a video. Its counter may also repeat, or
     * start again with a frame where two segments were joined or the packet says so.
     */
    private static boolean continues(ByteBuffer packet, Map<Integer, Integer> videoCounters) {
        int header = packet.getInt(0);
        int stream = header >> 8 & 0x1fff;
        int counter = header & 0xf;
        boolean hasPayload = (header & 0x10) != 0;
        int adaptationBytes = (header & 0x20) != 0 ? 1 + (packet.get(4) & 0xff) : 0;
        boolean startsFrame = (header & 0x400000) != 0
                && 8 + adaptationBytes <= TS_PACKET_BYTES
                && (packet.getInt(4 + adaptationBytes) & ~0xf) == VIDEO_START_CODE;
        if (!hasPayload || !(startsFrame || videoCounters.containsKey(stream))) {
            return true;
        }
        Integer last = videoCounters.put(stream, counter);
        boolean restarts = (startsFrame && counter == 0) || (adaptationBytes > 1 && packet.get(5) < 0);
        return last == null || restarts || ((counter - last) & 0xf) <= 1;
    }

    /** 188, or 192 for the form of camcorders, which puts a time before each packet; 0 if it is not MPEG-TS. */
    private static int packetBytes(ByteBuffer clip) {
        for (int prefix = 0; prefix <= 4; prefix += 4) {
            int packetBytes = TS_PACKET_BYTES + prefix;
            if (clip.limit() > packetBytes + prefix
                    && clip.get(prefix) == TS_SYNC
                    && clip.get(packetBytes + prefix) == TS_SYNC) {
                return packetBytes;
            }
        }
        return 0;
    }
}
