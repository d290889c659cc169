<launch>
  <!-- microphone and sound_learner. It takes the arguments of learner.launch.xml too. -->
  <arg name="microphone" default="true" description="false: another node publishes the sound"/>
  <arg name="input" default="" description="Part of the sound device's name"/>
  <arg name="sample_rate" default="" description="Samples a second; empty is the device's own"/>
  <arg name="channels" default="" description="How many channels to record"/>
  <arg name="audio" default="audio" description="The sound topic"/>
  <arg name="namespace" default="" description="The namespace of the nodes"/>

  <node pkg="lpart_ros" exec="microphone" namespace="$(var namespace)" output="screen" if="$(var microphone)">
    <remap from="audio" to="$(var audio)"/>
    <param name="input" value="$(var input)" type="str"/>
    <param name="sample_rate" value="$(var sample_rate)" type="str"/>
    <param name="channels" value="$(var channels)" type="str"/>
  </node>
  <group>
    <include file="$(find-pkg-share lpart_ros)/launch/learner.launch.xml">
      <arg name="executable" value="sound_learner"/>
    </include>
  </group>
</launch>
