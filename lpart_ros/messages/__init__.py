"""Every conversion to and from ROS messages. Nothing here needs ROS to be installed."""
