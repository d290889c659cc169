# The debounced answer. It is sent when it changes, and is latched.

# The header of the event that changed it.
std_msgs/Header header
# What is present. Empty when nothing known is, or the input has stopped.
string label
float32 confidence
