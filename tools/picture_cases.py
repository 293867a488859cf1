"""Writes small pictures in every awkward form, with the pixels that Pillow decodes and that OpenCV resizes.

Usage: python tools/picture_cases.py
"""

import io
import struct
import zlib
from pathlib import Path
from typing import Any

import quiet  # noqa: F401

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageDraw, ImageOps

RESOURCES = Path(__file__).resolve().parent.parent / "engine/src/test/resources/pictures"
WIDTH, HEIGHT = 38, 25
ORIENTATION = 0x0112


def plain() -> Image.Image:
    """Smooth colours with no symmetry."""
    coarse = np.random.default_rng(1).integers(0, 256, (2, 2, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)


def saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def without_huffman_tables(jpeg: bytes) -> bytes:
    while 0 <= (at := jpeg.find(b"\xff\xc4")) < jpeg.find(b"\xff\xda"):
        jpeg = jpeg[:at] + jpeg[at + 2 + int.from_bytes(jpeg[at + 2 : at + 4], "big") :]
    return jpeg


def ycck(image: Image.Image) -> bytes:
    """Pillow writes only CMYK, inverted, so it is given the samples of YCCK and the marker is changed."""
    bands = [ImageOps.invert(band) for band in ImageOps.invert(image).convert("YCbCr").split()]
    file = bytearray(saved(Image.merge("CMYK", [*bands, Image.new("L", image.size, 20)]), "JPEG", quality=95))
    file[file.index(b"Adobe") + 11] = 2
    return bytes(file)


def tiff(segments: list[bytes], tags: dict[int, list[int]], order: str = "<") -> bytes:
    """A TIFF in a layout that Pillow reads but does not write. The tags override those of an RGB picture."""
    offsets = [8 + sum(map(len, segments[:i])) for i in range(len(segments))]
    offsets_tag, lengths_tag = (324, 325) if 322 in tags else (273, 279)
    usual = {256: [WIDTH], 257: [HEIGHT], 258: [8, 8, 8], 259: [1], 262: [2], 277: [3]}
    body = b"".join(segments)
    entries = []
    for tag, values in sorted({**usual, offsets_tag: offsets, lengths_tag: list(map(len, segments)), **tags}.items()):
        kind, code = (3, "H") if max(values) < 1 << 16 else (4, "I")
        packed = struct.pack(f"{order}{len(values)}{code}", *values)
        if len(packed) > 4:
            packed, body = struct.pack(f"{order}I", 8 + len(body)), body + packed
        entries.append(struct.pack(f"{order}HHI4s", tag, kind, len(values), packed))
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return header + body + struct.pack(f"{order}H", len(entries)) + b"".join(entries) + bytes(4)


def tiles(image: Image.Image) -> list[Image.Image]:
    return [image.crop((x, y, x + 16, y + 16)) for y in range(0, HEIGHT, 16) for x in range(0, WIDTH, 16)]


def tiff_of(samples: np.ndarray[Any, Any]) -> bytes:
    bands = 1 if samples.ndim == 2 else samples.shape[2]
    sample_format = {"u": 1, "i": 2, "f": 3, "c": 6}[samples.dtype.kind]
    tags = {258: [8 * samples.itemsize] * bands, 262: [1 if bands == 1 else 2], 277: [bands]}
    return tiff([samples.tobytes()], {**tags, 339: [sample_format] * bands})


def webp_on_canvas(image: Image.Image) -> bytes:
    def chunk(kind: bytes, *parts: bytes) -> bytes:
        return kind + struct.pack("<I", sum(map(len, parts))) + b"".join(parts)

    def triples(*numbers: int) -> bytes:
        return b"".join(number.to_bytes(3, "little") for number in numbers)

    frame = saved(image, "WEBP", lossless=True)[12:]
    return chunk(
        b"RIFF",
        b"WEBP",
        chunk(b"VP8X", b"\2\0\0\0", triples(59, 39)),
        chunk(b"ANIM", b"\xff" * 4, bytes(2)),
        chunk(b"ANMF", triples(5, 3, WIDTH - 1, HEIGHT - 1, 100), b"\2", frame),
    )


def gif_on_canvas(image: Image.Image, canvas: tuple[int, int], **options: Any) -> bytes:
    file = saved(image, "GIF", **options)
    size = struct.pack("<HH", WIDTH, HEIGHT)
    moved = file[10:].replace(b"," + bytes(4) + size, b"," + struct.pack("<HH", 10, 6) + size, 1)
    return file[:6] + struct.pack("<HH", *canvas) + moved


def bmp(data: bytes, bits: int, compression: int, palette: bytes = b"") -> bytes:
    start = 54 + len(palette)
    header = struct.pack("<IiiHHII8xI4x", 40, WIDTH, HEIGHT, 1, bits, compression, len(data), len(palette) // 4)
    return b"BM" + struct.pack("<I4xI", start + len(data), start) + header + palette + data


def run_length_bmp(image: Image.Image) -> bytes:
    rows = [b"".join(bytes([1, value]) for value in row) + b"\0\0" for row in np.asarray(image.convert("L"))[::-1]]
    return bmp(b"".join(rows) + b"\0\1", 8, 1, b"".join(bytes([i, 255 - i, i // 2, 0]) for i in range(256)))


def textured() -> Image.Image:
    """Unlike regions, for which a lossless WebP has several groups of prefix codes and a GIF fills its table."""
    pixels = np.random.default_rng(3).integers(0, 256, (96, 128, 3), dtype=np.uint8)
    pixels[:48] //= 32
    pixels[:, :64] &= 0x11
    return Image.fromarray(pixels)


def banded() -> Image.Image:
    """Smooth bands of a few greys, which a lossless WebP packs into palette indices and then predicts."""
    coarse = np.random.default_rng(4).integers(0, 256, (12, 12), dtype=np.uint8)
    return Image.fromarray(coarse).resize((160, 160), Image.Resampling.BICUBIC).point(lambda grey: grey & 0xF0)


def layouts(image: Image.Image) -> dict[str, bytes]:
    """Other ways to lay out the pixels in a file."""
    tiled = {322: [16], 323: [16]}
    jpeg = saved(image, "JPEG", quality=95)
    translucent = np.dstack([np.asarray(image) // 2, np.full((HEIGHT, WIDTH), 128, np.uint8)])
    return {
        "big.tiff": saved(image, "TIFF", big_tiff=True),
        "big-endian.tiff": tiff([image.tobytes()], {}, ">"),
        "strips.tiff": saved(image, "TIFF", compression="tiff_lzw", strip_size=1000, tiffinfo={317: 2}),
        "strips-jpeg.tiff": saved(image, "TIFF", compression="jpeg", strip_size=1000),
        "tiles.tiff": tiff([zlib.compress(tile.tobytes()) for tile in tiles(image)], {**tiled, 259: [8]}),
        "tiles-jpeg.tiff": tiff(
            [saved(tile, "JPEG", quality=98, subsampling=0) for tile in tiles(image)],
            {**tiled, 259: [7], 262: [6], 530: [1, 1]},
        ),
        "old-style-jpeg.tiff": tiff([jpeg], {259: [6], 262: [6], 513: [8], 514: [len(jpeg)]}),
        "planes.tiff": tiff([band.tobytes() for band in image.split()], {284: [2]}),
        "premultiplied.tiff": tiff([translucent.tobytes()], {258: [8] * 4, 277: [4], 338: [1]}),
        "group3.tiff": saved(image.convert("1"), "TIFF", compression="group3"),
        "group4.tiff": saved(image.convert("1"), "TIFF", compression="group4"),
        "float-grey.tiff": saved(image.convert("L").convert("F"), "TIFF"),
        "32-bit-grey.tiff": saved(image.convert("L").convert("I"), "TIFF"),
        "animated-on-canvas.webp": webp_on_canvas(image),
        "lossless-textured.webp": saved(textured(), "WEBP", lossless=True),
        "lossless-palette.webp": saved(textured().quantize(4), "WEBP", lossless=True),
        "lossless-predicted-palette.webp": saved(banded(), "WEBP", lossless=True, method=6, quality=100),
        "lossless-one-pixel.webp": saved(image.resize((1, 1)), "WEBP", lossless=True),
        "textured.gif": saved(textured(), "GIF"),
        "not-interlaced.gif": saved(image.convert("1"), "GIF", interlace=False),
        "on-canvas.gif": gif_on_canvas(image, (60, 40)),
        "on-canvas-transparent.gif": gif_on_canvas(image.quantize(16), (60, 40), transparency=3),
        "past-canvas.gif": gif_on_canvas(image, (20, 20)),
        "run-lengths.bmp": run_length_bmp(image),
        "padded.jpg": jpeg[:-2] + bytes(700) + jpeg[-2:],
        "stray-bytes.jpg": jpeg[:-2] + b"stray bytes, as cameras leave" + jpeg[-2:],
    }


def rescaled(image: Image.Image) -> dict[str, tuple[bytes, Image.Image]]:
    """Files that Pillow does not read, or clips, with the picture that they were made from."""
    cases = {"png-inside.bmp": (bmp(saved(image, "PNG"), 0, 5), image)}
    for name, source in (("rgb", image), ("grey", image.convert("L"))):
        pixels = np.asarray(source)
        samples = {f"float{bits}-to-1": (pixels / 255).astype(f"float{bits}") for bits in (16, 32, 64)}
        samples["float32-to-255"] = pixels.astype(np.float32) + 0.25
        samples["uint32-full-range"] = pixels.astype(np.uint32) * 0x01010101
        samples |= {f"{kind}-to-255": pixels.astype(kind) for kind in ("uint32", "int32", "int16")}
        cases |= {f"{kind}-{name}.tiff": (tiff_of(array), source) for kind, array in samples.items()}
    return cases


def flat() -> dict[str, bytes]:
    """Pictures that are thousands of times the size of their files."""
    shapes = Image.new("RGB", (1280, 720), "white")
    ImageDraw.Draw(shapes).rectangle((300, 300, 700, 600), fill="red")
    black = Image.new("RGB", (1280, 720))
    return {
        "shapes.webp": saved(shapes, "WEBP", lossless=True),
        "black.tiff": saved(black, "TIFF", compression="tiff_adobe_deflate", strip_size=1 << 30),
        "page.tiff": saved(Image.new("1", (1280, 720), 1), "TIFF", compression="group4"),
        "black.jpg": saved(black, "JPEG", optimize=True),
        "black-progressive.jpg": saved(black.convert("L"), "JPEG", progressive=True),
        "black.png": saved(black, "PNG"),
        "black.gif": saved(black, "GIF"),
    }


def unsupported(image: Image.Image) -> dict[str, bytes]:
    """Valid variants that are not read, under words that the refusal must have."""
    grey = np.asarray(image.convert("L"))
    return {
        "Zstandard": saved(image, "TIFF", compression="zstd"),
        "LZMA": saved(image, "TIFF", compression="lzma"),
        "JPEG 2000": saved(image, "JPEG2000"),
        "floating-point samples from": tiff_of(grey.astype(np.float32) * 40),
        "signed samples from": tiff_of(grey.astype(np.int16) - 1000),
        "32-bit samples from": tiff_of(grey.astype(np.uint32) * 257),
        "complex": tiff_of(grey.astype(np.complex64)),
        "of 64 bits": tiff_of(grey.astype(np.uint64)),
        "raw sensor data": tiff([grey.tobytes()], {258: [8], 262: [32803], 277: [1]}),
        "BMP with 64 bits": bmp(bytes(8 * WIDTH * HEIGHT), 64, 0),
    }


def files(image: Image.Image) -> dict[str, bytes]:
    translucent = image.copy()
    translucent.putalpha(120)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # The header holds the time at which the profile was made.
    damaged = profile[:24] + bytes(12) + profile[36:140] + b"\xff" * 60
    deep = np.asarray(image).astype(np.uint16) * 257
    second = [ImageOps.invert(image)]
    cases = {
        "progressive.jpg": saved(image, "JPEG", progressive=True),
        "restart-markers.jpg": saved(image, "JPEG", restart_marker_blocks=1),
        "no-huffman-tables.jpg": without_huffman_tables(saved(image, "JPEG", subsampling="4:2:2")),
        "rgb.jpg": saved(image, "JPEG", keep_rgb=True),
        "cmyk.jpg": saved(image.convert("CMYK"), "JPEG"),
        "cmyk-damaged-profile.jpg": saved(image.convert("CMYK"), "JPEG", icc_profile=damaged),
        "ycck.jpg": ycck(image),
        "damaged-exif.jpg": saved(image, "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        "grey-alpha.png": saved(translucent.convert("LA"), "PNG"),
        "one-bit.png": saved(image.convert("1"), "PNG"),
        "palette-transparent.png": saved(image.quantize(16), "PNG", transparency=3),
        "16-bit.png": cv2.imencode(".png", deep[..., ::-1])[1].tobytes(),
        "16-bit.tiff": cv2.imencode(".tiff", deep[..., ::-1])[1].tobytes(),
        "16-bit-grey.png": saved(Image.fromarray(deep[..., 1]), "PNG"),
        "lossless.webp": saved(image, "WEBP", lossless=True),
        "animated.webp": saved(image, "WEBP", lossless=True, save_all=True, append_images=second),
        "plain.gif": saved(image, "GIF"),
        "cmyk.tiff": saved(image.convert("CMYK"), "TIFF"),
    }
    for compression in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"):
        cases[f"{compression}.tiff"] = saved(image, "TIFF", compression=compression)
    for suffix, kind in (("jpg", "JPEG"), ("png", "PNG"), ("webp", "WEBP"), ("tiff", "TIFF"), ("bmp", "BMP")):
        cases[f"plain.{suffix}"] = saved(image, kind)
        cases[f"grey.{suffix}"] = saved(image.convert("L"), kind)
        if kind != "JPEG":
            cases[f"alpha.{suffix}"] = saved(translucent, kind)
            cases[f"palette.{suffix}"] = saved(image.quantize(64), kind)
        if kind != "BMP":
            cases[f"damaged-profile.{suffix}"] = saved(image, kind, icc_profile=damaged)
            for orientation in range(2, 9) if kind != "TIFF" else [3]:
                exif = Image.Exif()
                exif[ORIENTATION] = orientation
                cases[f"orientation-{orientation}.{suffix}"] = saved(image, kind, exif=exif)
    return cases | layouts(image)


def decoded(file: bytes) -> np.ndarray[Any, Any]:
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    if image.mode == "I;16":
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray((image.convert("RGBA") if image.mode == "P" else image).convert("RGB"))


def main() -> None:
    RESOURCES.mkdir(parents=True, exist_ok=True)
    arrays: dict[str, Any] = {}
    for name, file in files(plain()).items():
        arrays[f"file-{name}"] = np.frombuffer(file, np.uint8)
        arrays[f"pixels-{name}"] = decoded(file)
    for name, (file, source) in rescaled(plain()).items():
        arrays[f"file-{name}"] = np.frombuffer(file, np.uint8)
        arrays[f"pixels-{name}"] = np.asarray(source.convert("RGB"))
    for name, file in flat().items():
        arrays[f"flat-{name}"] = np.frombuffer(file, np.uint8)
        arrays[f"pixels-{name}"] = decoded(file)
    for words, file in unsupported(plain()).items():
        arrays[f"unsupported-{words}"] = np.frombuffer(file, np.uint8)
    for name, options in (("baseline", {}), ("restarts", {"restart_marker_rows": 1}), ("scans", {"progressive": True})):
        arrays[f"textured-{name}"] = np.frombuffer(saved(textured(), "JPEG", quality=95, **options), np.uint8)
    noise = np.random.default_rng(2).integers(0, 256, (HEIGHT, WIDTH, 3), dtype=np.uint8)
    arrays["noise"] = np.frombuffer(saved(Image.fromarray(noise), "PNG"), np.uint8)
    for width, height in ((7, 5), (19, 25), (31, 33), (60, 41)):
        arrays[f"resized-{width}x{height}"] = cv2.resize(noise, (width, height), interpolation=cv2.INTER_LINEAR)
    np.savez_compressed(RESOURCES / "cases.npz", **arrays)


if __name__ == "__main__":
    main()
