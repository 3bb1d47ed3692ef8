<!-- A hotplate, with its knob beside it. -->
<mujoco>
  <compiler angle="radian"/>
  <worldbody>
    <body>
      <geom type="box" size="0.085 0.085 0.018" pos="0 0 0.018" rgba="0.92 0.92 0.91 1"/>
      <geom type="cylinder" size="0.068 0.001" pos="0 0 0.0370" rgba="0.08 0.08 0.08 1"/>
      <geom type="cylinder" size="0.0605 0.001" pos="0 0 0.0372" rgba="0.45 0.45 0.45 1"/>
      <geom type="cylinder" size="0.053 0.001" pos="0 0 0.0374" rgba="0.08 0.08 0.08 1"/>
      <geom type="cylinder" size="0.0455 0.001" pos="0 0 0.0376" rgba="0.45 0.45 0.45 1"/>
      <geom type="cylinder" size="0.038 0.001" pos="0 0 0.0378" rgba="0.08 0.08 0.08 1"/>
      <geom type="cylinder" size="0.0305 0.001" pos="0 0 0.0380" rgba="0.45 0.45 0.45 1"/>
      <geom type="cylinder" size="0.023 0.001" pos="0 0 0.0382" rgba="0.08 0.08 0.08 1"/>
      <geom type="cylinder" size="0.0155 0.001" pos="0 0 0.0384" rgba="0.45 0.45 0.45 1"/>
      <body pos="-0.125 0 0.001">
        <joint name="knob" range="0 2" damping="0.02" frictionloss="0.02"/>
        <geom type="cylinder" size="0.03 0.008" pos="0 0 0.008" rgba="0.8 0.1 0.1 1"/>
        <geom type="box" size="0.029 0.007 0.013" pos="0 0 0.029" rgba="0.8 0.1 0.1 1"/>
      </body>
    </body>
  </worldbody>
</mujoco>
