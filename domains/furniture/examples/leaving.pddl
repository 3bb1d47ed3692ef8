; All that is said of where the cube stands, and of what stands by it, ends when it is picked up.
; expect: solvable
(define (problem leaving)
  (:domain furniture)
  (:objects cube_1 can_1 can_2 ball_1 - item)
  (:init
    (on-table cube_1) (on-table can_1) (on-table can_2) (on ball_1 can_1) (stacked ball_1)
    (in-row cube_1) (in-place-of cube_1 cube_1)
    (stands cube_1 behind can_1) (stands can_1 in_front_of cube_1)
    (between cube_1 can_1 can_2) (between can_1 cube_1 can_2) (between can_1 can_2 cube_1)
    (reachable cube_1) (reachable can_1) (reachable can_2) (reachable ball_1)
    (fits-gripper cube_1) (fits-gripper ball_1) (flat-top can_1) (flat-top cube_1)
    (hand-empty))
  (:goal (and (on ball_1 cube_1) (hand-empty))))
