# The probability of one class.
string label
float32 score
