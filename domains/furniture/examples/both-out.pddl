; Both drawers are out, so the upper one covers the lower.
; expect: solvable
(define (problem both-out)
  (:domain furniture)
  (:objects cube_1 ball_1 - item upper lower - container)
  (:init
    (on-table cube_1) (in ball_1 lower)
    (reachable cube_1) (reachable ball_1) (reachable upper) (reachable lower)
    (fits-gripper cube_1) (fits-gripper ball_1)
    (above upper lower) (is-open upper) (is-open lower) (pullable upper) (pullable lower)
    (= (free-slots upper) 1) (= (free-slots lower) 1)
    (hand-empty))
  (:goal (in cube_1 lower)))
