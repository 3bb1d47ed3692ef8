; The carton is too wide to grasp, and a tray stands between the cube and the right half of the table.
; expect: solvable
(define (problem carton)
  (:domain pushing)
  (:objects blue_carton red_cube - item pink_tray - container)
  (:init (hand-empty)
         (on-table blue_carton) (on-right blue_carton) (reachable blue_carton)
         (slides blue_carton) (way-to blue_carton left)
         (on-table red_cube) (on-left red_cube) (reachable red_cube) (fits-gripper red_cube)
         (slides red_cube)
         (reachable pink_tray) (= (free-slots pink_tray) 4))
  (:goal (on-left blue_carton)))
