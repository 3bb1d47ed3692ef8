; expect: unsolvable
(define (problem out-of-reach)
  (:domain tabletop)
  (:objects can_1 - item
            tray_1 - container)
  (:init (on-table can_1) (fits-gripper can_1) (reachable tray_1) (= (free-slots tray_1) 4) (hand-empty))
  (:goal (in can_1 tray_1)))
