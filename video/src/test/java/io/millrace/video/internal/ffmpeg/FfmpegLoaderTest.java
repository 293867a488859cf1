package io.millrace.video.internal.ffmpeg;

import static org.assertj.core.api.Assertions.assertThat;

import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

class FfmpegLoaderTest {
    @Test
    void aProcessOfAnySizeMayLoadItAndNoPropertyIsLeftForOtherJobs() {
        Ffmpeg.setUp();

        assertThat(Pointer.maxPhysicalBytes()).isZero();
        assertThat(System.getProperties().stringPropertyNames()).noneMatch(name -> name.endsWith("maxphysicalbytes"));
    }
}
