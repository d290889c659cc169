# A thing has begun or ended. Each beginning is followed by exactly one end.

# The header of its first sample when it begins, and of its last when it ends.
std_msgs/Header header
string label
bool began
# The highest confidence of its samples so far.
float32 confidence
# From its first sample to its latest.
builtin_interfaces/Duration duration
