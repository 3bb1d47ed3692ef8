; The cube is to be shut in the lower drawer, the ball taken out of the upper one, and the stove turned on.
; expect: solvable
(define (problem drawers)
  (:domain furniture)
  (:objects cube_1 ball_1 can_1 stove lamp - item upper lower far_drawer - container)
  (:init
    (on-table cube_1) (on-table can_1) (on-table stove) (on-table lamp) (in ball_1 upper)
    (reachable cube_1) (reachable ball_1) (reachable can_1) (reachable upper) (reachable lower)
    (fits-gripper cube_1) (fits-gripper ball_1) (fits-gripper can_1)
    (above upper lower) (is-closed upper) (is-closed lower) (pullable upper) (pullable lower)
    (blocks can_1 lower) (has-knob stove) (switched-off stove)
    (= (free-slots upper) 1) (= (free-slots lower) 1) (= (free-slots far_drawer) 0)
    (hand-empty))
  (:goal (and (in cube_1 lower) (is-closed lower) (on-table ball_1) (switched-on stove))))
