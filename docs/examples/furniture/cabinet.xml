<!-- Two drawers on a plinth. They open towards y. -->
<mujoco>
  <default>
    <geom type="box" rgba="0.12 0.3 0.82 1" density="400"/>
    <default class="metal">
      <geom type="cylinder" size="0.006" rgba="0.8 0.8 0.8 1"/>
    </default>
  </default>
  <worldbody>
    <body>
      <geom size="0.14 0.1 0.04" pos="0 0 0.04"/>
      <geom size="0.14 0.1 0.006" pos="0 0 0.272"/>
      <geom size="0.005 0.1 0.093" pos="0.135 0 0.173"/>
      <geom size="0.005 0.1 0.093" pos="-0.135 0 0.173"/>
      <geom size="0.13 0.003 0.093" pos="0 -0.097 0.173"/>
      <body name="upper" pos="0 0 0.177">
        <joint name="upper" type="slide" axis="0 1 0" range="0 0.18" damping="4" frictionloss="1"/>
        <geom size="0.126 0.095 0.003" pos="0 0.005 0.003"/>
        <geom size="0.004 0.095 0.035" pos="0.122 0.005 0.041"/>
        <geom size="0.004 0.095 0.035" pos="-0.122 0.005 0.041"/>
        <geom size="0.126 0.004 0.035" pos="0 -0.086 0.041"/>
        <geom size="0.138 0.006 0.044" pos="0 0.107 0.042"/>
        <geom class="metal" fromto="-0.05 0.143 0.045 0.05 0.143 0.045"/>
        <geom class="metal" fromto="-0.04 0.11 0.045 -0.04 0.143 0.045"/>
        <geom class="metal" fromto="0.04 0.11 0.045 0.04 0.143 0.045"/>
      </body>
      <body name="lower" pos="0 0 0.085">
        <joint name="lower" type="slide" axis="0 1 0" range="0 0.18" damping="4" frictionloss="1"/>
        <geom size="0.126 0.095 0.003" pos="0 0.005 0.003"/>
        <geom size="0.004 0.095 0.035" pos="0.122 0.005 0.041"/>
        <geom size="0.004 0.095 0.035" pos="-0.122 0.005 0.041"/>
        <geom size="0.126 0.004 0.035" pos="0 -0.086 0.041"/>
        <geom size="0.138 0.006 0.044" pos="0 0.107 0.042"/>
        <geom class="metal" fromto="-0.05 0.143 0.045 0.05 0.143 0.045"/>
        <geom class="metal" fromto="-0.04 0.11 0.045 -0.04 0.143 0.045"/>
        <geom class="metal" fromto="0.04 0.11 0.045 0.04 0.143 0.045"/>
      </body>
    </body>
  </worldbody>
</mujoco>
