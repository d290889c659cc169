"""Messages to arrays. rclpy's messages and rosbags' are read alike, and nothing imports torch."""
