; One thing is out of reach, one too wide, and one hemmed in by its neighbour. One tray is out of reach too.
; expect: solvable
(define (problem crowded)
  (:domain furniture)
  (:objects far_cube wide_apple hemmed_can loose_can boxed_cube - item
            near_tray far_tray - container)
  (:init
    (on-table far_cube) (fits-gripper far_cube) (flat-top far_cube)
    (on-table wide_apple) (reachable wide_apple)
    (on-table hemmed_can) (reachable hemmed_can) (fits-gripper hemmed_can) (on-left hemmed_can)
    (on-table loose_can) (reachable loose_can) (fits-gripper loose_can) (on-right loose_can)
    (obstructs loose_can hemmed_can)
    (in boxed_cube near_tray) (reachable boxed_cube) (fits-gripper boxed_cube) (flat-top boxed_cube)
    (reachable near_tray) (is-open near_tray) (is-open far_tray) (= (free-slots near_tray) 1) (= (free-slots far_tray) 4)
    (hand-empty))
  (:goal (and (in hemmed_can near_tray) (in loose_can near_tray))))
