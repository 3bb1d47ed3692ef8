<!-- An arm with six joints and an offset wrist, at a table with two cubes, a can and a tray. -->
<mujoco>
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10" noslip_iterations="3"/>
  <default>
    <default class="arm">
      <joint range="-6.28 6.28" armature="0.3"/>
      <geom type="capsule" rgba="0.8 0.8 0.82 1" contype="2" conaffinity="1" density="400"/>
      <position kp="8000" kv="400" forcerange="-150 150"/>
    </default>
    <default class="finger">
      <joint type="slide" range="0 0.04" armature="0.5" damping="40"/>
      <geom type="box" size="0.009 0.005 0.03" rgba="0.2 0.2 0.2 1" contype="2" conaffinity="1"
            friction="1.2 0.01" condim="4" solref="0.005 1"/>
      <position kp="3000" forcerange="-20 20"/>
    </default>
  </default>

  <worldbody>
    <geom name="table" type="box" size="0.6 0.6 0.02" pos="0.4 0 -0.02" rgba="0.66 0.56 0.43 1"/>

    <body name="base" childclass="arm">
      <geom type="cylinder" size="0.07 0.045" pos="0 0 0.046"/>
      <body name="shoulder" pos="0 0 0.16" gravcomp="1">
        <joint name="pan" axis="0 0 1"/>
        <geom fromto="0 0 0 0 0.08 0" size="0.06"/>
        <body name="upper_arm" pos="0 0.14 0" gravcomp="1">
          <joint name="lift" axis="0 1 0"/>
          <geom fromto="0 0 0 0 0 0.42" size="0.05"/>
          <body name="forearm" pos="0 -0.13 0.42" gravcomp="1">
            <joint name="elbow" axis="0 1 0" range="-2.9 2.9"/>
            <geom fromto="0 0 0 0 0 0.39" size="0.04"/>
            <body name="wrist_1" pos="0 0 0.39" gravcomp="1">
              <joint name="wrist_1" axis="0 1 0"/>
              <geom fromto="0 0 0 0 0.1 0" size="0.038"/>
              <body name="wrist_2" pos="0 0.13 0" gravcomp="1">
                <joint name="wrist_2" axis="0 0 1"/>
                <geom fromto="0 0 0 0 0 0.08" size="0.038"/>
                <body name="wrist_3" pos="0 0 0.1" gravcomp="1">
                  <joint name="wrist_3" axis="0 1 0"/>
                  <geom fromto="0 0 0 0 0.06 0" size="0.036"/>
                  <body name="flange" pos="0 0.1 0" xyaxes="0 0 1 1 0 0" gravcomp="1">
                    <geom type="box" size="0.03 0.06 0.025" pos="0 0 0.025"/>
                    <body name="left_finger" pos="0 0.005 0.08" childclass="finger" gravcomp="1">
                      <joint name="left_finger" axis="0 1 0"/>
                      <geom/>
                    </body>
                    <body name="right_finger" pos="0 -0.005 0.08" childclass="finger" gravcomp="1">
                      <joint name="right_finger" axis="0 -1 0"/>
                      <geom/>
                    </body>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>

    <body name="red_cube" pos="0.45 -0.12 0.02">
      <freejoint/>
      <geom type="box" size="0.02 0.02 0.02" rgba="0.8 0.1 0.1 1"/>
    </body>
    <body name="blue_cube" pos="0.58 -0.02 0.02" euler="0 0 0.5">
      <freejoint/>
      <geom type="box" size="0.02 0.02 0.02" rgba="0.1 0.25 0.8 1"/>
    </body>
    <body name="yellow_can" pos="0.4 0.02 0.035">
      <freejoint/>
      <geom type="cylinder" size="0.0225 0.035" rgba="0.9 0.8 0.1 1"/>
    </body>
    <body name="green_tray" pos="0.5 0.22 0">
      <geom type="box" size="0.1 0.1 0.002" pos="0 0 0.002" rgba="0.15 0.6 0.2 1"/>
      <geom type="box" size="0.1 0.002 0.015" pos="0 0.098 0.015" rgba="0.15 0.6 0.2 1"/>
      <geom type="box" size="0.1 0.002 0.015" pos="0 -0.098 0.015" rgba="0.15 0.6 0.2 1"/>
      <geom type="box" size="0.002 0.1 0.015" pos="0.098 0 0.015" rgba="0.15 0.6 0.2 1"/>
      <geom type="box" size="0.002 0.1 0.015" pos="-0.098 0 0.015" rgba="0.15 0.6 0.2 1"/>
    </body>
  </worldbody>

  <equality>
    <joint joint1="left_finger" joint2="right_finger" solref="0.005 1"/>
  </equality>
  <actuator>
    <position class="arm" joint="pan"/>
    <position class="arm" joint="lift"/>
    <position class="arm" joint="elbow"/>
    <position class="arm" joint="wrist_1"/>
    <position class="arm" joint="wrist_2"/>
    <position class="arm" joint="wrist_3"/>
    <position class="finger" joint="left_finger"/>
    <position class="finger" joint="right_finger"/>
  </actuator>
</mujoco>
