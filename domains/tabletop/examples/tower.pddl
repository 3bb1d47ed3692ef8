; Blue on green on red. The ball has to come off the red cube first.
; expect: solvable
(define (problem tower)
  (:domain tabletop)
  (:objects red_cube green_cube blue_cube white_ball - item)
  (:init
    (on-table red_cube) (on-table green_cube) (on-table blue_cube)
    (on white_ball red_cube) (stacked white_ball)
    (flat-top red_cube) (flat-top green_cube) (flat-top blue_cube)
    (reachable red_cube) (reachable green_cube) (reachable blue_cube) (reachable white_ball)
    (fits-gripper red_cube) (fits-gripper green_cube) (fits-gripper blue_cube) (fits-gripper white_ball)
    (hand-empty))
  (:goal (and (on green_cube red_cube) (on blue_cube green_cube))))
