<launch>
  <!-- camera_learner on a camera's topic. It takes the arguments of learner.launch.xml too. -->
  <arg name="image" default="image" description="The camera's topic: Image or CompressedImage"/>

  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/learner.launch.xml">
      <arg name="executable" value="camera_learner"/>
    </include>
  </group>
</launch>
