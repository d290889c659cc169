# One thing in a frame.

# Where it is. To correct its name, send this in a Label with the frame's header.
sensor_msgs/RegionOfInterest region
# The detector's own class for it. Empty if it was found with no detector.
string detected
Prediction prediction
# The same in each frame while the thing is tracked, and in its events. 0 for a detector's box.
uint32 id
