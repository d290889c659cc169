# What a label was taken to mean. It is sent again when that is revised.
# The header of the frame that was named.
std_msgs/Header header
# The id of the label, as ~/taught gave it.
string id
string label
# The thing that it names. Empty if it names the whole scene.
sensor_msgs/RegionOfInterest region
