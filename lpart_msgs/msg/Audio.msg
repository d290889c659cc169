# A chunk of sound, of any length. header.stamp is the time of its first sample.
std_msgs/Header header
uint32 sample_rate
uint8 channels
# Interleaved, from -1 to 1.
float32[] samples
