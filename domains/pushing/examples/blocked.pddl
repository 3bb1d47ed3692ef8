; The can bars the carton's way, and leaves the fingers no room around the cube. The ball would roll.
; expect: solvable
(define (problem blocked)
  (:domain pushing)
  (:objects carton_1 can_1 cube_1 ball_1 lime_1 - item)
  (:init (hand-empty)
         (on-table carton_1) (on-left carton_1) (reachable carton_1) (flat-top carton_1) (slides carton_1)
         (way-to carton_1 right) (bars can_1 carton_1 right) (bars can_1 carton_1 left)
         (on-table can_1) (on-left can_1) (reachable can_1) (fits-gripper can_1) (flat-top can_1) (slides can_1)
         (way-to can_1 right) (obstructs can_1 cube_1) (way-from can_1 cube_1)
         (on-table cube_1) (reachable cube_1) (fits-gripper cube_1) (slides cube_1) (obstructs cube_1 ball_1)
         (on-table ball_1) (reachable ball_1) (fits-gripper ball_1) (way-to ball_1 right)
         (on-table lime_1) (reachable lime_1) (fits-gripper lime_1))
  (:goal (on-right carton_1)))
