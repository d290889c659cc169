<?xml version="1.0" encoding="UTF-8"?>
<!-- A node loads this itself. It has messages sent to a UDP socket with a large buffer. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_socket</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>67108864</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_socket" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
      <userTransports>
        <transport_id>large_socket</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
