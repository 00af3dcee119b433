<?xml version="1.0"?>
<!-- A small arm with a gripper, and a camera on its wrist. -->
<robot name="arm">
  <material name="white"><color rgba="0.8 0.8 0.8 1"/></material>
  <material name="dark"><color rgba="0.03 0.03 0.04 1"/></material>
  <material name="orange"><color rgba="0.9 0.3 0.03 1"/></material>

  <link name="base">
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.1" length="0.08"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="waist" type="continuous">
    <parent link="base"/><child link="turret"/>
    <origin xyz="0 0 0.16"/><axis xyz="0 0 1"/>
  </joint>
  <link name="turret">
    <visual>
      <origin xyz="0 0 -0.04"/>
      <geometry><cylinder radius="0.06" length="0.08"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <geometry><sphere radius="0.065"/></geometry>
      <material name="orange"/>
    </visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/>
    <axis xyz="0 1 0"/><limit lower="-1.6" upper="1.6" effort="50" velocity="2"/>
  </joint>
  <link name="upper_arm">
    <visual>
      <origin xyz="0 0 0.2"/>
      <geometry><cylinder radius="0.04" length="0.4"/></geometry>
      <material name="white"/>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6" effort="50" velocity="2"/>
  </joint>
  <link name="forearm">
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.1"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.175"/>
      <geometry><cylinder radius="0.032" length="0.35"/></geometry>
      <material name="white"/>
    </visual>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/><limit lower="-2" upper="2" effort="10" velocity="2"/>
  </joint>
  <link name="hand">
    <visual>
      <geometry><sphere radius="0.045"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><box size="0.05 0.14 0.04"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/>
    <origin xyz="0 0.01 0.12"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.05" effort="20" velocity="0.2"/>
  </joint>
  <link name="left_finger">
    <visual>
      <geometry><box size="0.025 0.015 0.08"/></geometry>
      <material name="white"/>
    </visual>
  </link>

  <joint name="grip_right" type="prismatic">
    <parent link="hand"/><child link="right_finger"/>
    <origin xyz="0 -0.01 0.12"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.05" effort="20" velocity="0.2"/>
    <mimic joint="grip"/>
  </joint>
  <link name="right_finger">
    <visual>
      <geometry><box size="0.025 0.015 0.08"/></geometry>
      <material name="white"/>
    </visual>
  </link>

  <!-- An optical frame, as ROS has them: +Z ahead, and +Y down in the image. -->
  <joint name="camera_mount" type="fixed">
    <parent link="hand"/><child link="camera_optical"/>
    <origin xyz="-0.07 0 0.04" rpy="-0.25 0 -1.5708"/>
  </joint>
  <link name="camera_optical">
    <visual>
      <origin xyz="0 0.01 -0.02"/>
      <geometry><box size="0.06 0.04 0.03"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
</robot>
