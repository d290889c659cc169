"""One picture or sound as every kind of publisher sends it."""

import io
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import soundfile

from lpart_ros.messages.types import header, new, typestore
from support.inputs import START, image

PLAIN = [name + bits for name in ("rgb", "bgr", "rgba", "bgra") for bits in ("8", "16")]
BAYER = [f"bayer_{tile}{bits}" for tile in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
PACKED = ["yuyv", "yuv422_yuy2", "uyvy", "yuv422"]
COLOUR_ENCODINGS = [*PLAIN, "8UC3", "8UC4", *BAYER, *PACKED, "nv12", "nv21"]
COMPRESSED = {
    "jpeg": ("bgr8", ".jpg"),
    "": ("bgr8", ".jpg"),
    "png": ("bgr8", ".png"),
    "rgb8; jpeg compressed bgr8": ("bgr8", ".jpg"),
    "rgb8; jpeg compressed rgb8": ("rgb8", ".jpg"),
    "bgra8; jpeg compressed bgr8": ("bgr8", ".jpg"),
    "yuv422_yuy2; jpeg compressed bgr8": ("bgr8", ".jpg"),
    "rgb16; png compressed bgr16": ("bgr16", ".png"),
    "rgba8; tiff compressed ": ("rgba8", ".tiff"),
    "bayer_grbg8; png compressed ": ("bayer_grbg8", ".png"),
    "bayer_rggb16; png compressed ": ("bayer_rggb16", ".png"),
}
PCM = {
    "S8": "i1", "U8": "u1", "S16LE": "<i2", "S16BE": ">i2", "U16LE": "<u2", "S24LE": "<i3",
    "S24BE": ">i3", "S24_32LE": "<i4", "S32LE": "<i4", "S32BE": ">i4", "F32LE": "<f4",
    "F32BE": ">f4", "F64LE": "<f8",
}  # fmt: skip
PORTAUDIO = {1: "F32LE", 2: "S32LE", 8: "S16LE", 16: "S8", 32: "U8"}


def scene(height=48, width=64):
    """Return smooth colours, which survive Bayer's and YUV's thinning."""
    coarse = np.random.default_rng(0).integers(30, 225, (3, 4, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


def pixels_as(rgb, encoding):
    name = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}.get(encoding, encoding)
    if name in PACKED or name.startswith("nv"):
        return _yuv(rgb, name)
    planes = dict(zip("rgb", np.moveaxis(rgb, 2, 0), strict=True), a=np.zeros_like(rgb[..., 0]))
    if name.startswith("bayer"):
        pixels = np.empty_like(planes["r"])
        for place, letter in zip(np.ndindex(2, 2), name[6:10], strict=True):
            cells = np.s_[place[0] :: 2, place[1] :: 2]
            pixels[cells] = planes[letter][cells]
    else:
        letters = "g" if name.startswith("mono") else name.rstrip("168")
        pixels = np.dstack([planes[letter] for letter in letters])
    return pixels * np.uint16(257) if name.endswith("16") else pixels


def _yuv(rgb, name):
    height, width, _ = rgb.shape
    weights = [[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]]
    even = np.pad(rgb, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    yuv = (even / 255 @ np.transpose(weights) + (16, 128, 128)).round().astype(np.uint8)
    luma, chroma = yuv[:height, :, 0], yuv[:, ::2, 1:]
    if name in PACKED:
        pairs = np.dstack([luma, chroma.reshape(len(even), -1)[:height]])[:, :width]
        return pairs if name in PACKED[:2] else pairs[..., ::-1]
    return np.vstack(
        [luma, chroma[::2, :, :: 1 if name == "nv12" else -1].reshape(-1, luma.shape[1])]
    )


def raw(rgb, encoding, padding=0, big_endian=False, stamp=START):
    pixels = pixels_as(rgb, encoding)
    stored = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(stored.reshape(len(stored), -1).view(np.uint8), ((0, 0), (0, padding)))
    size = {"height": rgb.shape[0], "width": rgb.shape[1], "step": rows.shape[1]}
    return image(rows, stamp, encoding, is_bigendian=int(big_endian), **size)


def compressed(rgb, form, stamp=START):
    encoding, suffix = COMPRESSED[form]
    data = cv2.imencode(suffix, pixels_as(rgb, encoding))[1].tobytes()
    return SimpleNamespace(header=header(stamp), format=form, data=data)


def compressed_depth(millimetres, encoding, codec):
    a, b, values = 10_100.0, -1009.0, millimetres  # The plug-in's defaults give these.
    if encoding == "32FC1":
        values = np.where(values, a / (np.maximum(values, 200) / 1000) + b, 0).astype(np.uint16)
    body = _rvl(values) if codec == "rvl" else cv2.imencode(".png", values)[1].tobytes()
    form = f"{encoding}; compressedDepth {codec}".strip()
    return SimpleNamespace(
        header=header(START), format=form, data=struct.pack("<iff", 0, a, b) + body
    )


def _rvl(values):
    flat, numbers, place, last = [*values.ravel().tolist(), None], [], 0, 0
    while flat[place] is not None:
        first = next(i for i in range(place, len(flat)) if flat[i] != 0)
        end = next(i for i in range(first, len(flat)) if not flat[i])
        numbers += [first - place, end - first]
        for value in flat[first:end]:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        place = end
    nibbles = ""
    for number in numbers:
        *more, final = (int(digit) for digit in reversed(f"{number:o}"))
        nibbles += "".join(f"{8 + digit:x}" for digit in more) + str(final)
    words = np.frombuffer(bytes.fromhex(nibbles + "0" * (-len(nibbles) % 8)), ">u4")
    return struct.pack("<II", *values.shape[::-1]) + words.astype("<u4").tobytes()


def sound_bytes(samples, name, rate=16000):
    """Return samples, with a column for each channel, as `audio_capture` would send them."""
    if name == "mp3":
        soundfile.write(file := io.BytesIO(), samples, rate, format="MP3")
        return file.getvalue()
    kind = PCM[name]
    if "f" in kind:
        return samples.astype(kind).tobytes()
    scale = 2.0 ** ((24 if "24" in name else 8 * int(kind[-1])) - 1)
    values = np.rint(samples * scale + scale * ("u" in kind)).astype(np.int64).ravel()
    order = "big" if name.endswith("BE") else "little"
    return b"".join(v.to_bytes(int(kind[-1]), order, signed="i" in kind) for v in values.tolist())


def audio_common(name, mgonzs=False, **fields):
    return typestore(False, mgonzs).types[f"audio_common_msgs/msg/{name}"](**fields)


def audio_info(name, rate=16000, channels=1):
    coding, sample = ("mp3", "S16LE") if name == "mp3" else ("wave", name)
    layout = {"channels": channels, "sample_rate": rate, "bitrate": 192}
    return audio_common("AudioInfo", sample_format=sample, coding_format=coding, **layout)


def audio_data(data, size=1024):
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    return [audio_common("AudioData", data=np.frombuffer(piece, np.uint8)) for piece in pieces]


def audio_stamped(samples, number, rate=16000, stamp=START):
    kinds = ("float32", "int32", "int16", "int8", "uint8")
    data = {f"{kind}_data": np.zeros(0, kind) for kind in kinds}
    values = np.frombuffer(sound_bytes(samples, PORTAUDIO[number]), PCM[PORTAUDIO[number]])
    data[f"{values.dtype.name}_data"] = values
    layout = {"channels": values.size // len(samples), "rate": rate, "chunk": len(samples)}
    audio = audio_common(
        "Audio",
        True,
        audio_data=audio_common("AudioData", True, **data),
        info=audio_common("AudioInfo", True, format=number, **layout),
    )
    return audio_common("AudioStamped", True, header=header(stamp), audio=audio)


def detections(stamp, boxes, name="cup"):
    """Return a Detection2DArray with a box for each x, y, width and height."""

    def vision(kind, **fields):
        return new(f"vision_msgs/msg/{kind}", **fields)

    pose = new(
        "geometry_msgs/msg/Pose",
        position=new("geometry_msgs/msg/Point", x=0, y=0, z=0),
        orientation=new("geometry_msgs/msg/Quaternion", x=0, y=0, z=0, w=1),
    )
    guess = vision(
        "ObjectHypothesisWithPose",
        hypothesis=vision("ObjectHypothesis", class_id=name, score=0.9),
        pose=new("geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=np.zeros(36)),
    )
    found = []
    for x, y, width, height in boxes:
        centre = vision(
            "Pose2D", position=vision("Point2D", x=x + width / 2, y=y + height / 2), theta=0
        )
        box = vision("BoundingBox2D", center=centre, size_x=width, size_y=height)
        found.append(vision("Detection2D", header=header(stamp), results=[guess], bbox=box, id=""))
    return vision("Detection2DArray", header=header(stamp), detections=found)
