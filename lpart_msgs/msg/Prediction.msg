# What a learner makes of one frame or one window of sound.

# The header of the input.
std_msgs/Header header
# The best guess. Empty while there is nothing to guess from.
string label
# The probability that the label is right.
float32 confidence
# True when a robot may act on the label.
bool certain
# How mixed the labels behind the answer are, in nats (u1 in the LPART paper).
float32 entropy
# How few they are, from 0 to 1 (u2 in the LPART paper).
float32 scarcity
# From 0 to 1. Grows with the distance from everything that was labelled.
float32 novelty
# The winning node, or -1 while the memory is empty.
int64 node
# Every class, best first.
Score[] scores
# The id of the label that the answer rests on. Empty if it rests on no one label.
string label_id
