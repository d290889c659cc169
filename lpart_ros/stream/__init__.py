"""The one path from messages to answers, which nodes, bag runs and evaluations all drive."""
