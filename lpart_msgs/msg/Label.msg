# One act of teaching. Only the label is required: alone, it names the newest
# frame or the latest sound.

# header.stamp names the sample with that stamp.
std_msgs/Header header
string label
# When not zero, the label covers this long a span from header.stamp on.
builtin_interfaces/Duration duration
# A part of the frame. Empty means all of it.
sensor_msgs/RegionOfInterest region
# Names the sample of a Question instead, however long ago that was asked.
string sample_id
