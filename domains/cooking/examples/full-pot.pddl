; The meat cannot be cooked, so it must not be served.
; expect: unsolvable
(define (problem full-pot)
  (:domain cooking)
  (:objects beef - food
            counter - spot
            casserole - pot
            bowl - dish)
  (:init (is-meat beef) (chopped beef) (at beef counter) (hand-empty) (= (room casserole) 0))
  (:goal (served beef bowl)))
