"""Record two seconds from a camera pair: python record_cameras.py LEFT RIGHT"""

import sys

import capture

left, right = sys.argv[1:] or (0, 1)
with capture.LiveRig(left, right, capture.CameraSettings(pixel_format="MJPG", duration_s=2)) as rig:
    print(*rig.granted, sep="\n")
    print(capture.record(rig, "clip.mkv"))

print(capture.open_footage("clip.mkv"))
