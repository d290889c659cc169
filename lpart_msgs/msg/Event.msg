# A thing has begun or ended. Each beginning is followed by exactly one end.

# The header of its first sample when it begins, and of its last when it ends.
std_msgs/Header header
string label
bool began
# The highest confidence of its samples so far.
float32 confidence
# From its first sample to its latest.
builtin_interfaces/Duration duration
# A tracked thing's id, as in ~/found, and where it is. 0 and empty for a scene or a sound.
uint32 id
sensor_msgs/RegionOfInterest region
