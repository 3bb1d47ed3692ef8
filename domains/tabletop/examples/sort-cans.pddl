; Red cans belong in the pink tray and yellow ones in the grey tray. One yellow can starts in the wrong one.
; expect: solvable
(define (problem sort-cans)
  (:domain tabletop)
  (:objects red_can_1 red_can_2 yellow_can - item
            pink_tray grey_tray - container)
  (:init
    (has-color red_can_1 red) (has-category red_can_1 can) (on-table red_can_1)
    (has-color red_can_2 red) (has-category red_can_2 can) (on-table red_can_2)
    (has-color yellow_can yellow) (has-category yellow_can can) (in yellow_can pink_tray)
    (reachable red_can_1) (reachable red_can_2) (reachable yellow_can)
    (fits-gripper red_can_1) (fits-gripper red_can_2) (fits-gripper yellow_can)
    (reachable pink_tray) (= (free-slots pink_tray) 1)
    (reachable grey_tray) (= (free-slots grey_tray) 2)
    (hand-empty))
  (:goal (and
    (forall (?x - item) (imply (and (has-color ?x red) (has-category ?x can)) (in ?x pink_tray)))
    (forall (?x - item) (imply (and (has-color ?x yellow) (has-category ?x can)) (in ?x grey_tray))))))
