# The answer to a label.

# The header of the first sample that was taught. A refusal repeats the label's stamp.
std_msgs/Header header
# The id of the label. Empty when it was refused.
string id
string label
# Why it was refused. Empty when it was taught.
string error
