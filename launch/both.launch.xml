<launch>
  <!-- The camera and the microphone. Every other argument of their launch files goes to both. -->
  <arg name="encoder" default="" description="For both; only pretrained and arlet suit both"/>
  <arg name="camera_encoder" default="$(var encoder)" description="The encoder for images"/>
  <arg name="sound_encoder" default="$(var encoder)" description="The encoder for sound"/>

  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/camera.launch.xml">
      <arg name="encoder" value="$(var camera_encoder)"/>
    </include>
  </group>
  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/microphone.launch.xml">
      <arg name="encoder" value="$(var sound_encoder)"/>
    </include>
  </group>
</launch>
