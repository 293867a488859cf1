package io.millrace.video.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VideoLocationTest {
    @ParameterizedTest
    @CsvSource({
        "rtsp://admin:secret@camera:554/live/0, rtsp://camera:554/live/0",
        "RTSP://admin:s/e#c?r@et@camera/live, rtsp://camera/live",
        "rtsp://admin:se@cr/et@camera/live, rtsp://...",
        "rtsp://admin:secret/live, rtsp://...",
        "rtsp://admin:secret==@camera/live, rtsp://camera/live",
        "rtsp://admin:se@cr=et@camera/live, rtsp://camera/live",
        "rtsp://admin:123/secret@camera/live, rtsp://...",
        "rtsp://admin:secret@[::1]:8554/live, rtsp://[::1]:8554/live",
        "http://camera/video.cgi?user=admin&pwd=secret, http://camera/video.cgi",
        "http://camera/video.cgi?pwd=se@cret, http://camera/video.cgi",
        "http://admin:x@camera/video.cgi?pwd=se@cret, http://...",
        "rtsp://camera:554/user=admin_password=secret_channel=1.sdp, rtsp://camera:554",
        "https://example.com/door.mp4, https://example.com/door.mp4"
    })
    void showsNoSecret(String typed, String shown) {
        assertThat(VideoLocation.ofUrl(typed)).hasToString(shown);
    }

    @Test
    void refusesOtherSchemesWithoutRepeatingTheUrl() {
        assertThatThrownBy(() -> VideoLocation.ofUrl("rstp://admin:secret@camera/live"))
                .hasMessageContaining("not rstp://")
                .hasMessageNotContaining("secret");
    }
}
