# What an encoder made of one frame or one window of sound, for a vector_learner.

# The header of the input. In silence, its stamp is how far the sound has been heard.
std_msgs/Header header
# The encoder's namespace, in which the learner answers.
string robot
# Differs with each start of an encoder, whose messages are numbered from 1.
uint64 run
uint64 number
# The identity of the encoder's weights and preprocessing.
string encoder

# Empty in silence.
float32[] vector
# What was encoded, as PNG, JPEG or FLAC: a label keeps it, and a question shows it.
uint8[] media

# For sound: the time up to the stamp that it stands for,
builtin_interfaces/Duration duration
# and the stamps of the first and last window of the latest sound, which may be yet to come.
builtin_interfaces/Time first
builtin_interfaces/Time last
# For a camera, a few times a second: the scene as a JPEG of up to 1280 px. Else empty.
uint8[] frame
# The size of the camera's frames, and the part of them that is the scene.
uint32 width
uint32 height
sensor_msgs/RegionOfInterest scene
