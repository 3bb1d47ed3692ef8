; Three neighbours are in the cube's way, and none may be pushed: one is in a tray, one covered, one round.
; expect: unsolvable
(define (problem perched)
  (:domain pushing)
  (:objects cube_1 boxed covered lid round - item
            tray_1 - container)
  (:init (hand-empty)
         (on-table cube_1) (reachable cube_1) (fits-gripper cube_1)
         (in boxed tray_1) (slides boxed) (way-to boxed left) (obstructs boxed cube_1) (way-from boxed cube_1)
         (on-table covered) (on lid covered) (stacked lid)
         (slides covered) (way-to covered left) (obstructs covered cube_1) (way-from covered cube_1)
         (on-table round) (obstructs round cube_1) (way-from round cube_1)
         (= (free-slots tray_1) 3))
  (:goal (holding cube_1)))
