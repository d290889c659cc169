<launch>
  <!-- Two learners on one pass of the encoder. It takes the arguments of learner.launch.xml too. -->
  <arg name="image" default="image" description="The camera's topic: Image or CompressedImage"/>
  <arg name="objects_state_dir" default="" description="The state of the learner named objects"/>
  <arg name="rooms_state_dir" default="" description="The state of the learner named rooms"/>

  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/learner.launch.xml">
      <arg name="executable" value="camera_encoder"/>
      <arg name="console" value="false"/>
    </include>
  </group>
  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/learner.launch.xml">
      <arg name="executable" value="vector_learner"/>
      <arg name="name" value="objects"/>
      <arg name="state_dir" value="$(var objects_state_dir)"/>
    </include>
  </group>
  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/learner.launch.xml">
      <arg name="executable" value="vector_learner"/>
      <arg name="name" value="rooms"/>
      <arg name="state_dir" value="$(var rooms_state_dir)"/>
      <arg name="console" value="false"/>
    </include>
  </group>
</launch>
