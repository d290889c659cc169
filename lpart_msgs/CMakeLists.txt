cmake_minimum_required(VERSION 3.16)
project(lpart_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Audio.msg
  msg/Current.msg
  msg/Event.msg
  msg/Label.msg
  msg/Object.msg
  msg/Objects.msg
  msg/Prediction.msg
  msg/Question.msg
  msg/Score.msg
  msg/Taught.msg
  msg/Understood.msg
  msg/Vector.msg
  msg/View.msg
  srv/ForgetClass.srv
  srv/GetPicture.srv
  srv/ListClasses.srv
  srv/ListLabels.srv
  srv/RemoveLabel.srv
  srv/RenameClass.srv
  DEPENDENCIES builtin_interfaces sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
