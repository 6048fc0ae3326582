"""What a decoded frame, or the file around it, says of how it is to be shown."""

import struct
from pathlib import Path

import av

# Matroska's names for FFmpeg's AVStereo3D: by its type, and by whether the eyes are exchanged.
PACKINGS = {
    (1, False): "left_right",
    (1, True): "right_left",
    (2, False): "top_bottom",
    (2, True): "bottom_top",
}
EXCHANGED_FLAG = 1
RIGHT_VIEW = 2  # AV_STEREO3D_VIEW_RIGHT
VIEW_ID = 29  # AV_FRAME_DATA_VIEW_ID, for which PyAV 18 has no name
# MP4's box for stereo: its size, name and version, and the one mode that FFmpeg does not know.
RIGHT_FIRST_BOX = struct.pack(">I4sIB", 13, b"st3d", 0, 4)
BOX_HEADER = struct.Struct(">I4s")
LARGE_SIZE_FOLLOWS, LARGE_SIZE_BYTES = 1, 8


def stereo_3d(frame: av.VideoFrame) -> tuple[int, bool, int]:
    """The start of FFmpeg's AVStereo3D: its type, whether the eyes are exchanged, and the frame's view."""
    side_data = frame.side_data.get("STEREO3D")
    kind, flags, view = (0, 0, 0) if side_data is None else struct.unpack_from("iii", bytes(side_data))
    return kind, bool(flags & EXCHANGED_FLAG), view


def frame_packing(frame: av.VideoFrame) -> str:
    """The stereo layout that the codec signals, under Matroska's name for it. Empty if none."""
    kind, is_exchanged, _ = stereo_3d(frame)
    return PACKINGS.get((kind, is_exchanged), "")


def is_right_view(frame: av.VideoFrame) -> bool:
    """Whether a frame of a stream with several views says that it is the right eye's."""
    _, _, view = stereo_3d(frame)
    return view == RIGHT_VIEW


def view_id(frame: av.VideoFrame) -> int | None:
    """Which of its stream's views a frame belongs to, if there are several."""
    for side_data in frame.side_data.values():
        if side_data.type.value == VIEW_ID:
            return int(struct.unpack_from("i", bytes(side_data))[0])
    return None


def display_turn(frame: av.VideoFrame) -> tuple[bool, tuple[int, ...]]:
    """What the display matrix does: whether it transposes, and then which axes of (y, x) it reverses."""
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return False, ()
    x_to_x, x_to_y, _, y_to_x, y_to_y = struct.unpack_from("5i", bytes(side_data))
    transpose = abs(x_to_y) > abs(x_to_x)
    signs = (x_to_y, y_to_x) if transpose else (y_to_y, x_to_x)
    return transpose, tuple(axis for axis, sign in enumerate(signs) if sign < 0)


def mp4_packing(path: Path) -> str:
    """The layout "right_left" if an MP4's header says so. Empty otherwise."""
    with path.open("rb") as file:
        while len(header := file.read(BOX_HEADER.size)) == BOX_HEADER.size:
            start = file.tell() - BOX_HEADER.size
            size, name = BOX_HEADER.unpack(header)
            if size == LARGE_SIZE_FOLLOWS:
                size = int.from_bytes(file.read(LARGE_SIZE_BYTES))
            if name == b"moov":
                return "right_left" if RIGHT_FIRST_BOX in file.read(size or -1) else ""
            if size < BOX_HEADER.size:
                break
            file.seek(start + size)
    return ""
