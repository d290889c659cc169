# The robot asks what a sample is. Answer with a Label that has this sample_id.

# The header of the input.
std_msgs/Header header
string sample_id
# The best guess, and the probability that it is right. Empty while there is none.
string guess
float32 confidence
# What the encoder saw, as a PNG: the frame, or a spectrogram.
sensor_msgs/CompressedImage image
# The sound. Empty for a camera.
Audio audio
