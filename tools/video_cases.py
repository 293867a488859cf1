"""Writes tiny videos in every awkward form, with the first frame of each as the ffmpeg program shows it.

Usage: python tools/video_cases.py

It needs an ffmpeg with x264, x265, libvpx and libaom. Every video shows the same quarters: red and green above, blue
and grey below. The grey is 20 + 7 * (n % 30) in frame n, so that a test can tell which frame it was given.
"""

import shutil
import subprocess
from pathlib import Path

import numpy as np

RESOURCES = Path(__file__).resolve().parent.parent / "video/src/test/resources/videos"
X264 = "-c:v libx264 -qp 8 -bsf:v filter_units=remove_types=6"
X265 = "-c:v libx265 -x265-params qp=8:info=0:log-level=none"
VARIABLE = "-vf settb=1/1000,setpts=if(lt(N\\,10)\\,N*40\\,400+(N-10)*330) -fps_mode passthrough -enc_time_base 1/1000"


def matrix(name: str, extent: str) -> str:
    return f"-vf scale=out_color_matrix={name}:out_range={extent}"


# Twenty frames at ten a second, unless the name says otherwise.
PICTURES = {
    "h264.mp4": f"{X264} -bf 0",
    "b-frames.mp4": f"{X264} -bf 3 -b_strategy 0 -movflags +faststart",
    "b-frames.ts": f"{X264} -bf 3 -b_strategy 0",
    "b-frames.mkv": f"{X264} -bf 3 -b_strategy 0",
    "fragments.mp4": f"{X264} -g 10 -movflags frag_keyframe+empty_moov",
    "live.mkv": f"{X264} -live 1",
    "clock-wraps.ts": f"{X264} -output_ts_offset 95441.5",
    "audio-first.ts": f"-f lavfi -i sine=d=2.3:r=8000 -map 1 -map 0 {X264} -vf setpts=PTS+3 -c:a aac -b:a 4k",
    "audio-first.mp4": f"-f lavfi -i sine=d=2:r=8000 -map 1 -map 0 {X264} -c:a aac -b:a 4k",
    "h265.mp4": X265,
    "h265.ts": X265,
    "h265-10-bits.mkv": f"{X265} {matrix('bt2020', 'limited')} -pix_fmt yuv420p10le",
    "h264-444.mp4": f"{X264} -pix_fmt yuv444p",
    "vp9.webm": "-c:v libvpx-vp9 -crf 4 -b:v 0",
    "av1.mkv": "-c:v libaom-av1 -crf 2 -cpu-used 8",
    "mpeg4.mp4": "-c:v mpeg4 -q:v 1 -bf 2",
    "mjpeg.mkv": "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p",
    "bt709.ts": f"{X264} {matrix('bt709', 'limited')}",
    "bt709-full.mp4": f"{X264} {matrix('bt709', 'full')}",
    "bt601-full.mkv": f"{X264} {matrix('bt601', 'full')}",
    "wide-pixels.ts": f"{X264} -vf scale=32:48,setsar=2",
    "narrow-pixels.webm": "-c:v libvpx-vp9 -crf 4 -b:v 0 -vf scale=96:48,setsar=2/3",
}
OTHERS = {
    "odd-size.webm": "-c:v libvpx-vp9 -crf 4 -b:v 0 -vf scale=67:45,setsar=1",
    "vp9-bt709-full.webm": f"-c:v libvpx-vp9 -crf 4 -b:v 0 {matrix('bt709', 'full')} -pix_fmt yuv444p10le",
    "large.ts": f"{X264} -vf scale=96:72",
    "variable-rate.mp4": f"{X264} {VARIABLE}",
    "variable-rate.mkv": f"{X264} {VARIABLE}",
    "b-frames.h264": f"{X264} -bf 3 -b_strategy 0 -g 10",
    "mpeg2.ts": "-c:v mpeg2video -q:v 1",
    "mpeg4.avi": "-c:v mpeg4 -q:v 1 -bf 2",
    "vp8.webm": "-c:v libvpx -crf 4",
    "no-video.mp4": "-f lavfi -i sine=d=0.2:r=8000 -map 1 -c:a aac",
    "no-video.ts": "-f lavfi -i sine=d=0.2:r=8000 -map 1 -c:a aac",
}
# Turns are anticlockwise, as ffmpeg counts them.
TURNS = {
    "turned-90.mp4": "-display_rotation 90",
    "turned-180.mp4": "-display_rotation 180",
    "turned-270.mkv": "-display_rotation 270",
    "mirrored.mp4": "-display_hflip",
    "flipped.mp4": "-display_vflip",
    "turned-90-mirrored.mp4": "-display_rotation 90 -display_hflip",
    "turned-270-mirrored.mp4": "-display_rotation 270 -display_hflip",
}


def frames(count: int) -> bytes:
    video = np.zeros((count, 48, 64, 3), np.uint8)
    video[:, :24, :32] = (200, 30, 40)
    video[:, :24, 32:] = (30, 180, 60)
    video[:, 24:, :32] = (40, 60, 210)
    video[:, 24:, 32:] = (20 + 7 * (np.arange(count) % 30)).reshape(-1, 1, 1, 1)
    return video.tobytes()


def ffmpeg(arguments: str, name: str, given: bytes = b"") -> None:
    command = ["ffmpeg", "-v", "error", *arguments.split(), "-fflags", "+bitexact", name]
    subprocess.run(command, input=given, cwd=RESOURCES, check=True)


def encode(name: str, options: str, count: int = 20, fps: int = 10) -> None:
    subsampled = "" if "-pix_fmt" in options else "-pix_fmt yuv420p"
    source = f"-f rawvideo -pixel_format rgb24 -video_size 64x48 -framerate {fps} -i -"
    ffmpeg(f"{source} {options} {subsampled} -sws_flags bicubic+accurate_rnd", name, frames(count))


def main() -> None:
    shutil.rmtree(RESOURCES, ignore_errors=True)
    RESOURCES.mkdir(parents=True)
    for name, options in (PICTURES | OTHERS).items():
        encode(name, options)
    for name, options in TURNS.items():
        ffmpeg(f"{options} -i h264.mp4 -c copy", name)
    for name in [*TURNS, "odd-size.webm", "bt709.ts", "bt709-full.mp4", "h265-10-bits.mkv"]:
        ffmpeg(f"-i {name} -frames:v 1 -pix_fmt rgb24", f"{name}.png")
    ffmpeg("-ss 0.5 -i h264.mp4 -c copy", "trimmed.mp4")
    for name in ("no-key-frame.ts", "no-key-frame.mp4", "no-key-frame.mkv"):
        ffmpeg("-i h264.mp4 -c copy -bsf:v noise=drop=lt(n\\,3) -copyinkf", name)
    encode("long-gop.mp4", f"{X264} -g 999 -sc_threshold 0", count=150)
    encode("intra-refresh.ts", "-c:v libx264 -qp 8 -g 10 -intra-refresh 1 -bf 0 -sc_threshold 0", count=80)
    for name, options in {"noise-h264.ts": X264, "noise-h265.ts": X265}.items():
        encode(name, f"{options} -vf noise=alls=20:allf=t", count=2)
    # At 30 frames a second with a key frame every 25, so that most cuts fall between two milliseconds.
    encode("whole.mp4", f"{X264} -g 25 -sc_threshold 0", count=100, fps=30)
    encode("open-gop.mp4", f"{X265}:keyint=23:scenecut=0:b-adapt=0:open-gop=1", count=46)
    for extension in ("mp4", "ts", "mkv"):
        ffmpeg("-i whole.mp4 -c copy -f segment -segment_time 0.1", f"cut-%d.{extension}")
    ffmpeg("-i open-gop.mp4 -c copy -f segment -segment_time 0.1", "open-gop-%d.ts")


if __name__ == "__main__":
    main()
