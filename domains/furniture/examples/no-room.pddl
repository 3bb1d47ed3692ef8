; Nothing has measured room behind the cube.
; expect: unsolvable
(define (problem no-room)
  (:domain furniture)
  (:objects cube_1 can_1 - item)
  (:init
    (on-table cube_1) (on-table can_1) (reachable cube_1) (reachable can_1)
    (fits-gripper cube_1) (fits-gripper can_1) (hand-empty))
  (:goal (stands can_1 behind cube_1)))
