# The robot asks what a sample is. Answer with a Label that carries `sample_id`.

std_msgs/Header header             # The sample's.
string sample_id
string guess                       # Its best guess. Empty while it has none.
float32 confidence                 # In that guess.
sensor_msgs/CompressedImage image  # What the encoder saw, as PNG: the frame, or a spectrogram.
Audio audio                        # The sound. Empty for a camera.
