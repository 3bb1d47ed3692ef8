; Beef and onion are cooked together. The tomato is served raw, beside them.
; expect: solvable
(define (problem stew)
  (:domain cooking)
  (:objects beef onion tomato - food
            cleaver - knife
            counter - spot
            block - board
            casserole - pot
            bowl - dish)
  (:init (is-meat beef) (at beef block) (at onion counter) (at tomato counter) (chopped tomato)
         (at cleaver counter) (hand-empty)
         (= (room casserole) 2))
  (:goal (and (served beef bowl) (served onion bowl) (cooked onion) (served tomato bowl))))
