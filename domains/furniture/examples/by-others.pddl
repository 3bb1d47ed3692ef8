; The can goes left of the red cube, which is itself to go between the trays. The ball goes in a tray.
; expect: solvable
(define (problem by-others)
  (:domain furniture)
  (:objects red_cube can_1 ball_1 - item pink_tray grey_tray - container)
  (:init
    (on-table red_cube) (on-table can_1) (on-table ball_1)
    (reachable red_cube) (reachable can_1) (reachable ball_1) (reachable pink_tray) (reachable grey_tray)
    (fits-gripper red_cube) (fits-gripper can_1) (fits-gripper ball_1)
    (room-by can_1 left_of red_cube) (room-between red_cube pink_tray grey_tray)
    (is-open pink_tray) (is-open grey_tray)
    (= (free-slots pink_tray) 2) (= (free-slots grey_tray) 2)
    (hand-empty))
  (:goal (and (stands can_1 left_of red_cube) (between red_cube pink_tray grey_tray) (in ball_1 pink_tray))))
