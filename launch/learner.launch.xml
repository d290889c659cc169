<launch>
  <!-- One learner or encoder. The other launch files include this one. An empty value leaves a setting to the preset. -->
  <arg name="executable" description="A learner or an encoder"/>
  <arg name="name" default="$(var executable)" description="The node's name"/>
  <arg name="namespace" default="" description="The namespace of the nodes"/>
  <arg name="image" default="image" description="The camera's topic: Image, CompressedImage, FFMPEGPacket or CompressedVideo"/>
  <arg name="audio" default="audio" description="The sound topic"/>
  <arg name="vectors" default="vectors" description="The topic from encoders to vector learners"/>
  <arg name="kind" default="" description="What the vectors stand for: image or sound"/>
  <arg name="detections" default="~/detections" description="A detector's Detection2DArray or yolo_msgs DetectionArray topic"/>
  <arg name="console" default="false" description="true: start the teaching page too"/>
  <arg name="preset" default="" description="A preset's name, or a YAML file of your own"/>
  <arg name="encoder" default="" description="A hub name, a model's folder, or what `lpart train` wrote"/>
  <arg name="memory" default="" description="graph, lpart or glart"/>
  <arg name="device" default="" description="auto, cpu, cuda or cuda:N"/>
  <arg name="max_rate" default="" description="The most samples a second to encode"/>
  <arg name="channel" default="" description="The channel that is heard, from 0; by default the first that carries sound"/>
  <arg name="learn" default="" description="false: predict only"/>
  <arg name="spot" default="" description="false: find no things, and let the memory answer alone"/>
  <arg name="autostart" default="" description="false: wait for a lifecycle manager"/>
  <arg name="state_dir" default="" description="Where it keeps what it learns, or temporary"/>
  <arg name="use_sim_time" default="false" description="Follow /clock"/>

  <node pkg="lpart_ros" exec="$(var executable)" name="$(var name)" namespace="$(var namespace)" output="screen">
    <remap from="image" to="$(var image)"/>
    <remap from="~/detections" to="$(var detections)"/>
    <remap from="audio" to="$(var audio)"/>
    <remap from="vectors" to="$(var vectors)"/>
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="encoder" value="$(var encoder)" type="str"/>
    <param name="memory" value="$(var memory)" type="str"/>
    <param name="device" value="$(var device)" type="str"/>
    <param name="max_rate" value="$(var max_rate)" type="str"/>
    <param name="channel" value="$(var channel)" type="str"/>
    <param name="learn" value="$(var learn)" type="str"/>
    <param name="kind" value="$(var kind)" type="str"/>
    <param name="spot" value="$(var spot)" type="str"/>
    <param name="autostart" value="$(var autostart)" type="str"/>
    <param name="state_dir" value="$(var state_dir)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
  <group if="$(var console)">
    <include file="$(find-pkg-share lpart_ros)/launch/console.launch.xml"/>
  </group>
</launch>
