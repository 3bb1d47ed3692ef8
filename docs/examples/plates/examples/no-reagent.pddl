; expect: unsolvable
(define (problem no-reagent)
  (:domain plates)
  (:objects plate-1 - plate
            filler - dispenser)
  (:init (at plate-1 filler) (= (doses filler) 0))
  (:goal (filled plate-1)))
